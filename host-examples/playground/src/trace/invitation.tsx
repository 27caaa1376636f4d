// The view before anything is open: how to get a history in, and where to find one.

import { Fragment } from 'preact';
import { useRef } from 'preact/hooks';
import { Icon } from '../ui/icon';
import { isDragging } from './drop';
import { fromFiles, fromFolder } from './input';
import { openInput } from './replay';
import { sampleHistory } from './sample';

const LOG_FOLDERS = {
  'Claude Code': '~/.claude/projects',
  Codex: '~/.codex/sessions',
  'Gemini CLI': '~/.gemini/tmp',
};

export function Invitation() {
  const filePicker = useRef<HTMLInputElement>(null);
  const folderPicker = useRef<HTMLInputElement>(null);
  return (
    <div class={isDragging.value ? 'dropzone over' : 'dropzone'}>
      <Icon name="upload" />
      <h3 class="lead">Drop in your coding agent’s history</h3>
      <p class="muted">
        See what this policy would have done. Your browser may call it an upload, but the files
        never leave it, and nothing in them is run.
      </p>
      <div class="row">
        <button type="button" class="primary" onClick={() => folderPicker.current?.click()}>
          Choose a folder
        </button>
        <button type="button" onClick={() => filePicker.current?.click()}>
          Choose files
        </button>
        <button type="button" onClick={() => openInput(sampleHistory())}>
          Try a sample
        </button>
      </div>
      <dl class="card folders">
        {Object.entries(LOG_FOLDERS).map(([agent, folder]) => (
          <Fragment key={agent}>
            <dt>{agent}</dt>
            <dd class="mono">{folder}</dd>
          </Fragment>
        ))}
      </dl>
      <p class="aside">
        These folders are hidden. In the dialog, press <kbd>⌘⇧G</kbd> on a Mac or <kbd>Ctrl+L</kbd>{' '}
        elsewhere, and type the path. On Windows, <code>~</code> is <code>%USERPROFILE%</code>.
      </p>
      <p class="aside">
        It also reads toolgate events, audit logs and other transcripts, plain or gzip.
      </p>
      <input
        ref={filePicker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => openInput(fromFiles([...(currentTarget.files ?? [])]))}
      />
      <input
        ref={folderPicker}
        type="file"
        {...{ webkitdirectory: true }}
        hidden
        onChange={({ currentTarget }) => openInput(fromFolder([...(currentTarget.files ?? [])]))}
      />
    </div>
  );
}
