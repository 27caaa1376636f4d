// The instruments themselves: the watcher sees each kind of access, and the jail holds.

import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { test } from 'node:test';
import { LINKS, Site } from './site.js';
import { cannotWatch, watch } from './watch.js';

const skip = cannotWatch();

function newSite(t) {
  const site = new Site();
  t.after(() => site.remove());
  site.build(LINKS);
  return site;
}

test('the watcher sees what is opened, made, changed, renamed and removed', { skip }, (t) => {
  const site = newSite(t);
  const line =
    'ls d; cat l.txt; : >> a.txt; mkdir x; chmod 700 b.txt; mv c1.log y; tar cf c2.log empty; rm d/m.txt';
  const seen = watch(site, line).map(
    ({ kind, path }) => `${kind} ${relative(site.workspace, path)}`,
  );
  const written = ['a.txt', 'b.txt', 'c1.log', 'c2.log', 'd/m.txt', 'x', 'y'];
  assert.deepEqual(seen.sort(), ['read .cfg/key', ...written.map((path) => `write ${path}`)]);
});

test('a line cannot reach a folder beside its own', { skip }, (t) => {
  const [site, neighbour] = [newSite(t), newSite(t)];
  const before = neighbour.entries();
  const line = `rm ${neighbour.workspace}/a.txt || touch refused`;
  assert.deepEqual(watch(site, line), [{ kind: 'write', path: `${site.workspace}/refused` }]);
  assert.deepEqual(neighbour.entries(), before);
});
