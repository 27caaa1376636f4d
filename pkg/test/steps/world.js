// The state of a scenario, and the checks on its latest answer. features/README.md lists the steps.

import assert from 'node:assert/strict';
import { After, Before, Given, setWorldConstructor, Then } from '@cucumber/cucumber';
import { loadPolicy, Registry, ToolgateError } from 'toolgate';

/** A JSON string, in a step's pattern. */
export const TEXT = String.raw`("(?:[^"\\]|\\.)*")`;

setWorldConstructor(
  class {
    registry = new Registry();
    notices = [];
    #policy;
    #session;

    get policy() {
      this.#policy ??= loadPolicy(this.text);
      return this.#policy;
    }

    set policy(policy) {
      this.#policy = policy;
    }

    get session() {
      this.#session ??= this.policy.session({
        onNotice: ({ notice }) => this.notices.push(notice),
      });
      return this.#session;
    }

    async act(action) {
      assert.equal(this.answer?.error, undefined, 'an earlier action failed');
      try {
        this.answer = (await action()) ?? {};
      } catch (error) {
        if (!(error instanceof ToolgateError)) throw error;
        this.answer = { error: { code: error.code, message: error.message } };
      }
    }

    read(path) {
      if (!path.startsWith('error.')) assert.equal(this.answer.error, undefined);
      return at(this.answer, path);
    }
  },
);

function at(value, path) {
  return path.split('.').reduce((inner, key) => inner?.[key], value) ?? null;
}

Before(() => {
  delete process.env.TOOLGATE_PROFILE;
});

After(({ result }) => {
  // Cucumber's strict mode fails an undefined or pending step, and lets a skipped one pass.
  assert.notEqual(result.status, 'SKIPPED');
});

Given(/^the policy `(.*)`$/, function (text) {
  this.text = text;
});

Then(/^`([\w.]+)` is ([\d.]+|\D.*)$/, function (path, json) {
  assert.deepEqual(this.read(path), JSON.parse(json));
});

Then(
  new RegExp(`^\`([\\w.]+)\` (contains|lacks|begins with) ${TEXT}$`),
  function (path, how, json) {
    const [value, text] = [this.read(path), JSON.parse(json)];
    const holds = how === 'begins with' ? value.startsWith(text) : value.includes(text);
    assert.equal(holds, how !== 'lacks', `\`${path}\` is ${JSON.stringify(value)}`);
  },
);

Then(/^`([\w.]+)` is (\d+) short of the policy's `([\w.]+)`$/, function (path, distance, setting) {
  assert.equal(at(this.policy.profile, setting) - this.read(path), Number(distance));
});

Then('the figures are:', function (table) {
  const [paths, cells] = table.raw();
  assert.deepEqual(
    Object.fromEntries(paths.map((path) => [path, this.read(path)])),
    Object.fromEntries(paths.map((path, column) => [path, JSON.parse(cells[column])])),
  );
});

Then('it fails with {string}', function (code) {
  assert.equal(this.read('error.code'), code);
});
