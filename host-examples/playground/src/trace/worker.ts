// Replays traces away from the page's thread, so that typing never waits for them.

import { type FullReport, type FullRow, init, loadPolicy, TraceReader } from 'toolgate/slim';
import { messageOf } from '../text';
import { argumentsOf } from './arguments';
import type { Filter, FromWorker, Job, Row, Summary, ToWorker } from './messages';
import { textOf } from './read';
import { markAfterStops, markChanges, pageOf, rowsOfExamples, tally } from './rows';

/** Milliseconds of work between looks at the inbox, where a newer job or filter may wait. */
const STINT = 60;
const MAX_HELD = 5;

/** The files of a project that a hook keeps an agent from changing unasked. */
const PROTECTED = [
  'toolgate.yaml',
  'toolgate.local.yaml',
  '.mcp.json',
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.codex/hooks.json',
  '.gemini/settings.json',
];

const OPTIONS = {
  rows: true,
  details: true,
  overview: true,
  lenient: true,
  protected: PROTECTED,
  // Stops are counted from the report's list of them, so that has to be whole.
  limit: 1_000_000,
};

let latest: Job | undefined;
let finished: { id: number; rows: Row[] } | undefined;
let filter: Filter = { page: 0, text: '' };

const send = (message: FromWorker) => postMessage(message);

addEventListener('message', ({ data }: MessageEvent<ToWorker>) => {
  if ('filter' in data) {
    filter = data.filter;
    sendPage();
  } else if ('job' in data) {
    latest = data.job;
    replay(data.job).catch((error) => send({ id: data.job.id, problem: messageOf(error) }));
  } else {
    latest = finished = undefined;
  }
});

function sendPage(): void {
  if (finished) send({ id: finished.id, page: pageOf(finished.rows, filter) });
}

async function replay(job: Job): Promise<void> {
  const { id, input } = job;
  const reader = open(job);
  const size = input.sources.reduce((sum, { file }) => sum + file.size, 0);
  const rows: Row[] = [];
  const warnings = [...input.warnings];
  let [read, rested] = [0, performance.now()];
  const keep = (found: FullRow[]) => {
    for (const row of found) rows.push({ ...row, index: rows.length, args: argumentsOf(row.args) });
  };
  const onBytes = (count: number) => {
    read += count;
  };
  const onWarning = (warning: string) => warnings.push(warning);
  try {
    for (const source of input.sources) {
      for await (const text of textOf(source, { onBytes, onWarning })) {
        if (job !== latest) return;
        keep(reader.feed(text, source.path));
        if (performance.now() - rested < STINT) continue;
        send({ id, progress: read / size });
        await new Promise((resume) => setTimeout(resume));
        rested = performance.now();
      }
      keep(reader.end());
    }
    if (job !== latest) return;
    send({ id, summary: summarise(reader.finish(), rows, warnings) });
    finished = { id, rows };
    sendPage();
  } finally {
    reader.close();
  }
}

function summarise(report: FullReport, rows: Row[], fileWarnings: string[]): Summary {
  const { overview, replay, against, warnings } = report;
  if (!overview || !replay) throw new Error('The engine gave no overview of the replay.');
  markAfterStops(rows, replay.stops);
  const notes = warnings.map(({ file, line, message }) => `${file}, line ${line}: ${message}`);
  return {
    report,
    overview,
    warnings: [...fileWarnings, ...notes],
    held: rowsOfExamples(rows, overview.held.slice(0, MAX_HELD)),
    tallies: tally(rows),
    changes: against && markChanges(rows),
  };
}

/** The edited policy comes first, so each row holds its verdict, and `against` the earlier one. */
function open({ module, policy, baseline }: Job): TraceReader {
  init(module);
  const current = loadPolicy(policy);
  const against = baseline === undefined ? undefined : loadPolicy(baseline);
  try {
    return new TraceReader(current, { ...OPTIONS, against });
  } finally {
    current.close();
    against?.close();
  }
}
