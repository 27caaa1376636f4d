export const byId = (id) => document.getElementById(id);

/** What users and models write enters the page only as `textContent`, so it stays text. */
export function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

export async function post(path, body = {}) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(path, { method: 'POST', headers, body: JSON.stringify(body) }).catch(
    () => {
      throw new Error('The server cannot be reached.');
    },
  );
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Leaves text alone that has not changed, or a screen reader would read it out again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
