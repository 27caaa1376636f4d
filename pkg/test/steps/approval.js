import { Readable } from 'node:stream';
import { Given, When } from '@cucumber/cucumber';
import { ApprovalGate } from 'toolgate';
import { TEXT } from './world.js';

Given(/^an approval gate with (.+)$/, function (settings) {
  const read = () => {
    if (this.inputFails) return input.destroy(new Error('The terminal is gone.'));
    input.push(this.typed ?? null);
    this.typed = undefined;
  };
  const input = new Readable({ read });
  const output = {
    write: (text) => {
      this.prompt += text;
    },
  };
  this.gate = new ApprovalGate({ ...JSON.parse(settings), input, output });
});

Given(new RegExp(`^the person types ${TEXT}$`), function (text) {
  this.typed = JSON.parse(text);
});

Given('the input fails', function () {
  this.inputFails = true;
});

When(/^the gate is asked about (.+)$/, function (call) {
  const { tool, args, risk, requires_approval } = JSON.parse(call);
  this.prompt = '';
  return this.act(async () => {
    const approved = await this.gate.approved(tool, args, risk, requires_approval);
    const { prompt, gate } = this;
    return { approved, prompt, prompted: prompt !== '', last_decision: gate.lastDecision };
  });
});
