// The same package through `require`.

import assert = require('node:assert/strict');
import toolgate = require('toolgate');
import postgres = require('toolgate/postgres');
import slim = require('toolgate/slim');

const decision: toolgate.Decision = toolgate.loadPolicy('manual').session().explain({ tool: 'deploy' }).decision;
assert.equal(decision.decision, 'ask');
assert.deepEqual([typeof postgres.PostgresStore, typeof slim.init], ['function', 'function']);
