// Replays traces away from the page's thread, so that typing never waits for them.

import { init, loadPolicy, TraceReader, type TraceRow } from 'toolgate/slim';
import { messageOf } from '../text';
import type { Filter, FromWorker, Job, ToWorker } from './messages';
import { textOf } from './read';
import { pageOf, tally } from './rows';

/** Milliseconds of work between looks at the inbox, where a newer job or filter may wait. */
const STINT = 60;

let latest: Job | undefined;
let finished: { id: number; rows: TraceRow[] } | undefined;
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
  const { id, files } = job;
  const reader = open(job);
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const pieces: TraceRow[][] = [];
  let [read, rested] = [0, performance.now()];
  const onBytes = (count: number) => {
    read += count;
  };
  try {
    for (const file of files) {
      for await (const text of textOf(file, onBytes)) {
        if (job !== latest) return;
        pieces.push(reader.feed(text, file.name));
        if (performance.now() - rested < STINT) continue;
        send({ id, progress: read / size });
        await new Promise((resume) => setTimeout(resume));
        rested = performance.now();
      }
      pieces.push(reader.end());
    }
    if (job !== latest) return;
    const rows = pieces.flat();
    const changed = rows.filter(({ against }) => against).length;
    send({ id, summary: { report: reader.finish(), tallies: tally(rows), changed } });
    finished = { id, rows };
    sendPage();
  } finally {
    reader.close();
  }
}

/** The edited policy comes first, so each row holds its verdict, and `against` the earlier one. */
function open({ module, policy, baseline }: Job): TraceReader {
  init(module);
  const current = loadPolicy(policy);
  const against = baseline === undefined ? undefined : loadPolicy(baseline);
  try {
    return new TraceReader(current, { rows: true, against });
  } finally {
    current.close();
    against?.close();
  }
}
