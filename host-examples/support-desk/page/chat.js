// The customer's side. It keeps the history, as the AI SDK's UI messages.

import { byId, element, post, setText } from './common.js';

const ENDINGS = {
  done: 'This was approved, and has been done.',
  failed: 'This was approved, but it failed.',
  refused: 'This was not approved.',
  expired: 'Nobody approved this in time.',
  denied: 'This could not be done after all.',
};

const log = byId('log');
const form = byId('compose');
const input = form.elements.text;
let current;

export function startConversation(customer, customers) {
  current = { customer: customer.id, conversation: crypto.randomUUID(), history: [] };
  const orders = Object.entries(customer.orders);
  const listed = orders.map(([order, item]) => `${order} (${item})`).join(' and ');
  log.replaceChildren(element('p', 'quiet', `You have ordered ${listed}.`));
  setText(byId('chat-error'), '');

  const [[own]] = orders;
  const [others] = Object.keys(customers.find(({ id }) => id !== customer.id).orders);
  const ideas = [
    `Where is ${own}?`,
    `Refund 40 on ${own} because it came late`,
    `Refund 400 on ${own} because it is broken`,
    `Refund 40 on ${others}`,
    `Refund 40 on ${own} because my card is 4111 1111 1111 1111`,
    'Is there any news?',
  ];
  byId('ideas').replaceChildren(...ideas.map(ideaButton));
}

function ideaButton(text) {
  const button = element('button', '', text);
  button.addEventListener('click', () => {
    input.value = text;
    form.requestSubmit();
  });
  return button;
}

export async function send() {
  if (log.ariaBusy === 'true') return;
  const asked = current;
  const text = input.value;
  log.ariaBusy = 'true';
  try {
    const { history, error = '' } = await post('/customer/chat', { ...asked, text });
    if (asked !== current) return;
    log.append(...history.slice(asked.history.length).flatMap(nodesOf));
    log.scrollTop = log.scrollHeight;
    asked.history = history;
    if (input.value === text) input.value = '';
    setText(byId('chat-error'), error);
  } catch (error) {
    setText(byId('chat-error'), error.message);
  } finally {
    log.ariaBusy = 'false';
  }
}

/** The news of queued calls is for the model, which passes it on in its own words. */
function nodesOf({ role, parts, metadata }) {
  if (metadata?.isNews) return [];
  return parts.flatMap((part) => {
    if (part.type === 'text') return bubble(role, part.text);
    return part.type === 'data-toolgate' ? badge(part.data) : [];
  });
}

function bubble(role, text) {
  const node = element('p', `bubble ${role}`, text);
  node.prepend(element('span', 'unseen', role === 'user' ? 'You: ' : 'Assistant: '));
  return node;
}

function badge({ status, user_message, request = '' }) {
  const node = element('p', 'badge', user_message);
  Object.assign(node.dataset, { status, request });
  return node;
}

/** Brings the badges of queued calls up to date. */
export async function refreshChat() {
  const waiting = log.querySelectorAll('[data-status=queued]');
  if (!waiting.length) return;
  const { customer, conversation } = current;
  const states = await post('/customer/outcomes', { customer, conversation });
  for (const node of waiting) {
    const state = states[node.dataset.request];
    if (!ENDINGS[state]) continue;
    node.dataset.status = state;
    setText(node, ENDINGS[state]);
  }
}
