import { useRef } from 'preact/hooks';
import { count, visible } from '../text';
import { Icon } from '../ui/icon';
import { Prose } from '../ui/prose';
import { Calls } from './calls';
import { ByRule, ByVerdict, Changes } from './counts';
import { isDragging } from './drop';
import type { Summary } from './messages';
import { files, openFiles, page, problem, progress, summary } from './replay';
import { sampleTrace } from './sample';

export function TracePanel() {
  if (!files.value.length) return <Invitation />;
  const names = visible(files.value.map(({ name }) => name).join(', '));
  return (
    <div class="stack trace" aria-busy={progress.value !== undefined}>
      <div>
        <div class="row">
          <h3 class="lead grow">
            {files.value.length > 2 ? count(files.value.length, 'file') : names}
          </h3>
          <button type="button" onClick={() => openFiles([])}>
            Close
          </button>
        </div>
        <Standing />
      </div>
      {problem.value && (
        <p class="callout" data-tone="deny" role="alert">
          <Prose text={problem.value} />
        </p>
      )}
      {summary.value && <Results {...summary.value} />}
    </div>
  );
}

function Standing() {
  if (progress.value !== undefined) {
    return (
      <label class="row muted">
        Replaying
        <progress class="grow" value={progress.value} />
      </label>
    );
  }
  if (!summary.value) return null;
  const { runs, calls, events, skipped } = summary.value.report;
  return (
    <p class="muted totals">
      {count(runs.total, 'run')}, {count(calls, 'call')}, {count(events, 'event')}
      {skipped > 0 && ` (${count(skipped, 'event')} skipped)`}. Each ask is taken as approved.
    </p>
  );
}

function Results(results: Summary) {
  const { warnings } = results.report;
  return (
    <>
      {warnings.length > 0 && (
        <details class="callout" data-tone="ask">
          <summary>{count(warnings.length, 'warning')} about the input</summary>
          {warnings.map(({ file, line, message }, index) => (
            <p key={index}>
              <Prose text={`${file}:${line}: ${message}`} />
            </p>
          ))}
        </details>
      )}
      <ByVerdict {...results} />
      {results.tallies.length > 0 && <ByRule {...results} />}
      <Changes {...results} />
      {page.value && <Calls {...page.value} />}
    </>
  );
}

function Invitation() {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <div class={isDragging.value ? 'dropzone over' : 'dropzone'}>
      <Icon name="upload" />
      <h3 class="lead">Drop in a trace or a transcript</h3>
      <p class="muted">
        See what this policy would have done to real runs. It reads toolgate events, audit logs and
        agents’ transcripts, plain or gzip. The files stay in your browser, and nothing in them is
        run.
      </p>
      <div class="row">
        <button type="button" class="primary" onClick={() => picker.current?.click()}>
          Choose files
        </button>
        <button type="button" onClick={() => openFiles([sampleTrace()])}>
          Try a sample
        </button>
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => openFiles([...(currentTarget.files ?? [])])}
      />
    </div>
  );
}
