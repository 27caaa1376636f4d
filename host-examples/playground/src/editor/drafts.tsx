// The list of earlier drafts, and the way back to each.

import { useEffect, useRef, useState } from 'preact/hooks';
import { exampleNamed, type Fields, hasSameText, snapshot } from '../state/draft';
import { type Earlier, earlierDrafts, MAX_DRAFTS, type Origin } from '../state/earlier';
import { replaceDraft } from '../state/replace';
import { forget } from '../state/storage';
import { count, visible } from '../text';
import { Dialog } from '../ui/dialog';

const ORIGINS: Record<Origin, string> = {
  replaced: 'Replaced',
  tab: 'From another tab',
  link: 'Edited in a link',
};

/** Two tabs may each have kept the same text, and the draft on screen is not an earlier one. */
function listed(): Earlier[] {
  const seen = [snapshot()];
  const drafts: Earlier[] = [];
  for (const earlier of earlierDrafts()) {
    if (!seen.some((fields) => hasSameText(fields, earlier.fields))) drafts.push(earlier);
    seen.push(earlier.fields);
  }
  return drafts;
}

export function DraftsDialog({ onClose }: { onClose: () => void }) {
  const [drafts, setDrafts] = useState(listed);
  const open = ({ fields }: Earlier, button: HTMLElement) => {
    replaceDraft(fields, 'The earlier draft is open.');
    // A dialog that is closed, and not just removed, hands the keyboard back.
    button.closest('dialog')?.close();
  };
  const remove = ({ fields }: Earlier) => {
    for (const earlier of earlierDrafts()) {
      if (hasSameText(earlier.fields, fields)) forget(earlier.name);
    }
    setDrafts(listed());
  };
  return (
    <Dialog title="Earlier drafts" onClose={onClose}>
      <p class="muted">
        When an example, a file, a link or another tab takes the place of your draft, this browser
        keeps it here. It keeps up to {MAX_DRAFTS}, and the oldest go first.
      </p>
      {drafts.length === 0 && <p class="empty">There are no earlier drafts.</p>}
      <ul class="stack tight drafts">
        {drafts.map((earlier) => (
          <li key={earlier.name} class="card">
            <div class="row">
              <p class="grow">
                <b>{ORIGINS[earlier.origin]}</b> <span class="muted">{details(earlier)}</span>
              </p>
              <button type="button" class="quiet" onClick={() => remove(earlier)}>
                Delete
              </button>
              <button type="button" onClick={(event) => open(earlier, event.currentTarget)}>
                Restore
              </button>
            </div>
            <Preview {...earlier.fields} />
            <p class="mono muted call">{visible(callOf(earlier.fields))}</p>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

/** Drafts of one example all begin alike, so this opens at the first line that was changed. */
function Preview({ policy, example }: Fields) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!field.current) return;
    const original = exampleNamed(example).policy.split('\n');
    const changed = policy.split('\n').findIndex((line, index) => line !== original[index]);
    const lineHeight = Number.parseFloat(getComputedStyle(field.current).lineHeight);
    field.current.scrollTop = changed * lineHeight;
  }, [policy, example]);
  return (
    <textarea
      ref={field}
      class="snippet"
      aria-label="The draft’s text"
      rows={4}
      value={visible(policy)}
      readOnly
    />
  );
}

function details({ keptAt, fields }: Earlier): string {
  const when = new Date(keptAt).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' });
  return `${when} · ${count(fields.policy.trimEnd().split('\n').length, 'line')}`;
}

const callOf = ({ mode, command, tool, args }: Fields) =>
  mode === 'tool' ? `${tool} ${args}` : `$ ${command}`;
