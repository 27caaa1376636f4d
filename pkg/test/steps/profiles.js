import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Given, When } from '@cucumber/cucumber';
import { GuardResult, loadPolicy, loadPolicyFile } from 'toolgate';

const sources = {
  'YAML text': ({ text }) => loadPolicy(text),
  'a plain object': ({ text }) => loadPolicy(JSON.parse(text)),
  'the registry': ({ text, registry }) => registry.policy(registry.create(text).name),
  'a YAML file'({ text }) {
    const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
    try {
      writeFileSync(join(folder, 'policy.yaml'), text);
      return loadPolicyFile(join(folder, 'policy.yaml'));
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
};

When(/^the policy is loaded from (.+)$/, function (source) {
  return this.act(() => {
    this.policy = sources[source](this);
    return this.policy.profile;
  });
});

When(/^the guards check (.+)$/, function (query) {
  return this.act(() => this.policy.checkGuard(JSON.parse(query)));
});

When('a result is built by hand as allowed', function () {
  return this.act(() => GuardResult.allowed());
});

When('a result is built by hand as blocked by {string}', function (reason) {
  return this.act(() => GuardResult.blocked(reason));
});

Given('TOOLGATE_PROFILE is {string}', (name) => {
  process.env.TOOLGATE_PROFILE = name;
});

When(/^the registry (create|update)s `(.*)`$/, function (method, text) {
  return this.act(() => this.registry[method](text));
});

When(/^the registry (get|delete)s "(.*)"$/, function (method, name) {
  return this.act(() => this.registry[method](name));
});

When('the registry defaults to {string}', function (name) {
  return this.act(() => this.registry.setDefault(name));
});

When('the registry lists its profiles', function () {
  return this.act(() => ({ names: this.registry.list().map(({ name }) => name) }));
});

When(/^the registry picks a profile for (.+)$/, function (choice) {
  return this.act(() => this.registry.effective(JSON.parse(choice)));
});

When('the registry checks {string} under {string}', function (tool, name) {
  return this.act(() => this.registry.evaluateGuard(name, { tool }));
});
