import * as toolgate from 'toolgate';
import { job } from './job.js';

job(toolgate).then(console.log);
