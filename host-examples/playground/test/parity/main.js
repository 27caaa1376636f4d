// The playground's own loader, with a door for the test to send events through.

import { loadPolicy } from 'toolgate/slim';
import { startEngine } from '../../src/engine';

/** Sessions come and go as JSON text, which crosses to the browser far faster than objects do. */
window.answer = async (json) => {
  await startEngine();
  const { policy: text, events } = JSON.parse(json);
  const policy = loadPolicy(text);
  const session = policy.session();
  const answers = events.map((event) => session.handleJson(event));
  session.close();
  policy.close();
  return JSON.stringify(answers);
};
