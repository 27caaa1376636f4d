// The bar over the editor: the ways to put another policy in it.

import { useState } from 'preact/hooks';
import { EXAMPLES } from '../examples';
import { exampleFields } from '../state/draft';
import { openPolicy } from '../state/file';
import { FILE } from '../state/policy';
import { replaceDraft } from '../state/replace';
import { Icon } from '../ui/icon';
import { DraftsDialog } from './drafts';

const picker = Object.assign(document.createElement('input'), { type: 'file', hidden: true });
document.body.append(picker);
picker.addEventListener('change', () => {
  void openPolicy([...(picker.files ?? [])]);
  // Otherwise, choosing the same file again would not count as a change.
  picker.value = '';
});

export function Toolbar() {
  const [showsDrafts, setShowsDrafts] = useState(false);
  return (
    <div class="bar">
      <h2 id="policy-title">{FILE}</h2>
      <button type="button" class="quiet push" onClick={() => picker.click()}>
        <Icon name="folder" />
        <span class="wide">Open a file</span>
      </button>
      <button type="button" class="quiet" onClick={() => setShowsDrafts(true)}>
        <Icon name="clock" />
        Drafts
      </button>
      <select
        aria-label="Open an example"
        value=""
        onChange={({ currentTarget }) => {
          replaceDraft(exampleFields(currentTarget.value), 'The example is open.');
          currentTarget.value = '';
        }}
      >
        <option value="" disabled>
          Examples
        </option>
        {Object.entries(EXAMPLES).map(([name, { title }]) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
      {showsDrafts && <DraftsDialog onClose={() => setShowsDrafts(false)} />}
    </div>
  );
}
