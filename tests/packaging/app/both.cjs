// Whatever the entry and however it is loaded, there is one instance and one set of classes.

const assert = require('node:assert/strict');
const required = require('toolgate');

Promise.all([import('toolgate'), import('toolgate/slim'), import('./job.js')]).then(
  async ([imported, slim, { job }]) => {
    for (const other of [imported, slim, require('toolgate/slim')]) {
      assert.equal(other.loadPolicy, required.loadPolicy);
    }
    console.log(await job({ ...imported, DeniedError: required.DeniedError }));
  },
);
