const toolgate = require('toolgate');

import('./job.js').then(({ job }) => job(toolgate)).then(console.log);
