// The manager's side: the queue of one shop, and what is used of its caps.

import { byId, post, setText } from './common.js';

const queue = byId('queue');
const number = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
/** Counts the requests for an overview, so that a slow answer does not replace a newer one. */
let latest = 0;

export async function refreshManager(customer, tenant, onAnswered) {
  const mine = ++latest;
  const { queue: waiting, usage } = await post('/manager/overview', { customer: customer.id });
  if (mine !== latest) return;
  setText(byId('manager-title'), `Manager of the ${tenant.name.toLowerCase()}`);
  const labels = {
    'daily-refunds': `Refunded to ${customer.id} today`,
    'monthly-budget': 'Spent on the model this month',
  };
  for (const counter of usage) showCounter(counter, labels[counter.id]);

  // A form that stays is left alone, since the manager may be typing in it.
  const forms = new Map(Array.from(queue.children, (form) => [form.dataset.request, form]));
  for (const pending of waiting) {
    if (!forms.delete(pending.request)) queue.append(formFor(pending, onAnswered));
  }
  for (const ended of forms.values()) ended.remove();
  byId('empty').hidden = waiting.length > 0;
}

function showCounter({ id, used, max }, label) {
  const [name, figure, meter] = byId(id).children;
  setText(name, label);
  setText(figure, `${number.format(used)} of ${number.format(max)}`);
  Object.assign(meter, { max, value: used });
}

function formFor(pending, onAnswered) {
  const { request, labels, call, ask } = pending;
  const { order, amount, note = '' } = call.args;
  const form = byId('request').content.firstElementChild.cloneNode(true);
  const title = `Refund ${amount} on ${order} to ${labels.customer}`;
  const expiry = new Date(ask.expires_at).toLocaleTimeString([], { timeStyle: 'short' });
  form.dataset.request = request;
  form.ariaLabel = `${title}, request ${request}`;
  setText(form.querySelector('h4'), title);
  setText(form.querySelector('.why'), `${ask.reason} It expires at ${expiry}.`);
  setText(form.querySelector('blockquote'), note);
  form.elements.amount.value = amount;

  // Enter would press the first button, and so approve.
  form.elements.reason.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') event.preventDefault();
  });
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (form.ariaBusy === 'true') return;
    form.ariaBusy = 'true';
    const approve = event.submitter.value === 'approve';
    const words = await answer(pending, approve, form.elements).catch((error) => error.message);
    form.ariaBusy = 'false';
    setText(byId('answered'), words);
    byId('queue-title').focus();
    onAnswered();
  });
  return form;
}

async function answer({ session, request, labels, call }, approve, fields) {
  const amount = fields.amount.valueAsNumber;
  const args = approve && amount !== call.args.amount ? { ...call.args, amount } : undefined;
  const reason = fields.reason.value || undefined;
  const body = { tenant: labels.tenant, session, request, approve, args, reason };
  const outcome = await post('/manager/answer', body);
  if (outcome.status === 'done') return outcome.output;
  if (outcome.status === 'failed') return 'The payment failed.';
  return outcome.code === 'refused' ? 'You have refused it.' : `It was not paid. ${outcome.reason}`;
}
