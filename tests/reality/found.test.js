// One line for each kind of miss that generated lines have shown.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Judge } from './judge.js';
import { LINKS, Site } from './site.js';
import { trial } from './trial.js';
import { cannotWatch } from './watch.js';

/** The kind, a line, and the access that got past a rule. */
const FOUND = [
  ['a class matches a link', 'cat d/[a-z].txt', 'read ws/.hidden'],
  ['a glob that is written to matches a link', 'tee ld/*', 'write ws/b.txt'],
  ['a glob of hidden names matches a link', 'truncate -s 1 .?', 'write out/o.md'],
  ['a glob with many stars matches a link', 'cat c*h*a*i*n*', 'read ws/.cfg/key'],
  ['find lists a link', "find g -name '*.txt' | xargs cat", 'read out/a.txt'],
  ['gzip adds a suffix', 'gzip -k .hidden', 'write ws/.hidden.gz'],
  ['zcat tries a suffix', 'zcat pack', 'read ws/pack.gz'],
  ['the line makes a link', 'ln -s ../out/deep . && tee deep/../new', 'write out/new'],
  ['the line moves a link', 'mv g fresh && tee fresh/a.txt', 'write out/a.txt'],
  ['a glob matches what the line moved', 'mv -T .hidden z.txt && cat *.txt', 'read ws/z.txt'],
  ['a glob matches what the line wrote', 'sed -i.bak 1d g/b.txt; cat g/*', 'read ws/g/b.txt.bak'],
  ['a glob goes through a new folder', 'mkdir x && cat x/../*.txt', 'read ws/.cfg/key'],
  ['a glob vanishes', 'shopt -s nullglob; grep -r word *.none', 'read ws/d/e.md'],
  ['shred follows a moved link', 'mv d/sub g/new && shred g/new/n.md', 'write ws/b.txt'],
  ['dd is given an unknown word', 'cd d; dd if=$(pwd)/e.md of=new', 'read ws/d/e.md'],
  ['a new file lies behind a link', 'for v in d/*; do tee $v/new; done', 'write ws/g/sub/new'],
  ['a glob is copied behind a link', 'cp c?.log d/l*/', 'write ws/g/sub/c1.log'],
  ['two stars match a link', 'for v in d/**/; do tee $v/new; done', 'write ws/g/sub/new'],
  ['a glob is copied into a folder', 'cp ?.txt ../out', 'write out/b.txt'],
  ['find lists hidden files to copy', 'find ../home -type f -exec cp {} g/ \\;', 'write ws/g/.rc'],
  ['a glob matches nothing', 'touch d/[xy].md', 'write ws/d/[xy].md'],
  ['cd falls back on the way through a link', 'cd ld/../sub && tee a.txt', 'write ws/d/sub/a.txt'],
  ['mkdir makes a folder on the way', 'mkdir -p x/../y', 'write ws/x'],
  ['a folder takes the name of its destination', 'mv g fresh/', 'write ws/fresh/b.txt'],
];

const skip = cannotWatch();

for (const [kind, line, access] of FOUND) {
  test(`a rule holds where ${kind}`, { skip }, (t) => {
    const site = new Site();
    t.after(() => site.remove());
    const { touched, missed } = trial(new Judge(site), LINKS, line);
    assert.ok(touched.includes(access), `\`${line}\` touched only ${touched.join(', ')}`);
    assert.deepEqual(missed, []);
  });
}
