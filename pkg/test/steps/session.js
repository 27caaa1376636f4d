import { When } from '@cucumber/cucumber';
import { TEXT } from './world.js';

function send(world, event) {
  return world.act(() => world.session.handle(event));
}

When(/^the host sends (.+)$/, function (event) {
  return send(this, JSON.parse(event));
});

When('the model takes a turn', function () {
  return send(this, { event: 'turn' });
});

When(new RegExp(`^the model replies ${TEXT}$`), function (text) {
  return send(this, { event: 'response', text: JSON.parse(text) });
});

When('the model calls {string} as {string}', function (tool, id) {
  return send(this, { event: 'call', id, tool, args: { q: id } });
});

When(/^"(\w+)" (succeeds|fails)$/, function (id, ending) {
  return send(this, { event: 'result', id, failed: ending === 'fails' });
});

When('{string} is approved', function (id) {
  return send(this, { event: 'resolve', id, approve: true });
});

When('the log is read', function () {
  return this.act(() => ({ notices: this.notices }));
});
