// The gate against reality. Bash runs generated lines in a throwaway folder, and a deny rule on
// any file that a line then touched must not have allowed that line.
//
// REALITY_SEED is the first line's seed, and REALITY_LINES the number of lines.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Random } from '../parity/random.js';
import { Judge } from './judge.js';
import { Lines } from './lines.js';
import { FILES, LINKS, Site } from './site.js';
import { trial } from './trial.js';
import { cannotWatch } from './watch.js';

/** No gate would miss anything if the lines touched nothing. */
const MIN_TOUCHING_SHARE = 0.6;
/** Nor would one that could never tell. */
const MAX_UNKNOWN_SHARE = 0.3;
/** Nor one that reported every file of the site. */
const MAX_BYSTANDER_SHARE = 0.1;
/** The shares say nothing in a shorter run, such as that of one seed. */
const MIN_LINES_FOR_SHARES = 200;

function setting(name, otherwise) {
  const value = Number(process.env[name] ?? otherwise);
  assert.ok(Number.isSafeInteger(value) && value > 0, `${name} must be a whole number above 0`);
  return value;
}

/** Runs the line of one seed, and asks about each file that it touched and one that it did not. */
function trySeed(seed, judge) {
  const { site } = judge;
  // Neighbouring seeds begin with nearly the same choices.
  const random = new Random(new Random(seed).below(2 ** 31));
  const links = random.some(75, LINKS);
  const line = new Lines(random, site).line();
  const { touched, missed } = trial(judge, links, line);

  const kind = random.pick(['read', 'write']);
  const bystander = random.pick(FILES.filter((file) => !touched.includes(`${kind} ${file}`)));
  const miss = [
    `REALITY_SEED=${seed} REALITY_LINES=1`,
    `  line:    ${line.replaceAll(site.root, '$SITE').replaceAll('\n', '\n           ')}`,
    `  allowed: ${missed.join(', ')}`,
    `  links:   ${Object.keys(links).join(' ')}`,
  ];
  return {
    accesses: touched.length,
    isUnknown: judge.cannotTell(line),
    blamesBystander: bystander && !judge.allows(line, { kind, path: join(site.root, bystander) }),
    miss: missed.length ? miss.join('\n') : undefined,
  };
}

test('a deny rule holds for every file that a line really touches', {
  skip: cannotWatch(),
}, (t) => {
  const [first, count] = [setting('REALITY_SEED', 1), setting('REALITY_LINES', 400)];
  const site = new Site();
  t.after(() => site.remove());
  const judge = new Judge(site);
  const trials = Array.from({ length: count }, (_, index) => trySeed(first + index, judge));

  const touching = trials.filter((it) => it.accesses > 0);
  const accesses = touching.reduce((sum, it) => sum + it.accesses, 0);
  const told = touching.filter((it) => !it.isUnknown);
  const unknown = touching.length - told.length;
  const blaming = told.filter((it) => it.blamesBystander).length;
  const misses = trials.flatMap((it) => it.miss ?? []);
  const figures = [
    `${count} lines from seed ${first}, of which ${touching.length} made ${accesses} accesses`,
    `could not tell: ${unknown} of those ${touching.length}`,
    `stopped for a file that was not touched: ${blaming} of the other ${told.length}`,
    `lines with a miss: ${misses.length}`,
  ].join('; ');
  t.diagnostic(figures);

  assert.ok(misses.length === 0, `${figures}\n\n${misses.join('\n\n')}`);
  if (count >= MIN_LINES_FOR_SHARES) {
    assert.ok(touching.length >= MIN_TOUCHING_SHARE * count, figures);
    assert.ok(unknown <= MAX_UNKNOWN_SHARE * touching.length, figures);
    assert.ok(blaming <= MAX_BYSTANDER_SHARE * told.length, figures);
  }
});
