import * as toolgate from 'toolgate';
import { job } from '../job.js';

const output = document.createElement('output');
output.textContent = await job(toolgate);
document.body.append(output);
