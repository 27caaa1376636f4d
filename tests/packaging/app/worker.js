import * as toolgate from 'toolgate';
import { job } from './job.js';

// A policy is usually loaded once, in the global scope, where workerd allows the least.
toolgate.loadPolicy('cautious').session({ workspace: '/ws' });

export default { fetch: async () => new Response(await job(toolgate)) };
