import { count, visible } from '../text';
import { Prose } from '../ui/prose';
import { Calls } from './calls';
import { ByRule, ByVerdict, Changes } from './counts';
import { OtherGaps, Unpriced } from './gaps';
import { Invitation } from './invitation';
import type { Summary } from './messages';
import { Headline, Held, Suggested } from './overview';
import { input, openInput, page, problem, progress, summary } from './replay';

const DAYS = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });

/** A run with no call may still be stopped at a turn. */
const isJudged = ({ report }: Summary): boolean =>
  report.calls > 0 || Boolean(report.replay?.stopped.total);

export function TracePanel() {
  if (!input.value) return <Invitation />;
  const { names, sources } = input.value;
  return (
    <div class="stack trace" aria-busy={progress.value !== undefined}>
      <div>
        <div class="row">
          <h3 class="lead grow">
            {names.length > 2 ? count(sources.length, 'file') : visible(names.join(', '))}
          </h3>
          <button type="button" onClick={() => openInput()}>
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
      {summary.value &&
        (isJudged(summary.value) ? <Results {...summary.value} /> : <NoCalls {...summary.value} />)}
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
  if (!summary.value || !isJudged(summary.value)) return null;
  const { runs, calls, events, skipped } = summary.value.report;
  const { agents, period } = summary.value.overview;
  const totals = [count(runs.total, 'run'), count(calls, 'call'), count(events, 'event')].join(
    ', ',
  );
  const parts = [
    agents.map(({ name }) => name).join(', '),
    period && DAYS.formatRange(...period),
    skipped ? `${totals} (${count(skipped, 'event')} skipped)` : totals,
  ];
  return <p class="muted">{parts.filter(Boolean).join(' · ')}</p>;
}

function NoCalls({ warnings }: Summary) {
  return (
    <div class="callout stack tight" data-tone="deny" role="alert">
      <h4>No tool call was found, so nothing was judged</h4>
      <p>
        Replay reads the logs of Claude Code, Codex and Gemini CLI, toolgate events, audit logs, and
        transcripts of OpenAI or Anthropic messages.
      </p>
      <WarningList warnings={warnings} />
    </div>
  );
}

function Results(results: Summary) {
  const { report, overview, warnings } = results;
  return (
    <>
      <Unpriced {...overview} />
      <Headline {...results} />
      {warnings.length > 0 && (
        <details class="callout warnings" data-tone="ask">
          <summary>
            {count(warnings.length, 'warning')} about the input
            {report.unread_lines && `: ${count(report.unread_lines, 'line')} could not be read`}
          </summary>
          <WarningList warnings={warnings} />
        </details>
      )}
      <Held {...results} />
      <Suggested {...results} />
      <OtherGaps {...overview} />
      <div class="stack decisions">
        <div class="row spread">
          <h4>Every decision</h4>
          <p class="aside">Each ask is taken as approved. A stop counts once for its run.</p>
        </div>
        <ByVerdict {...results} />
        <ByRule {...results} />
        <Changes {...results} />
        {page.value && <Calls {...page.value} dangerous={overview.dangerous} />}
      </div>
    </>
  );
}

function WarningList({ warnings }: { warnings: string[] }) {
  if (!warnings.length) return null;
  return (
    <ul aria-label="Warnings">
      {warnings.map((warning, index) => (
        <li key={index}>
          <Prose text={warning} />
        </li>
      ))}
    </ul>
  );
}
