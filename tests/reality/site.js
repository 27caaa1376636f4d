// The throwaway folder in which a line runs, and what is in it.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';

/** How far below the throwaway folder the site lies, so that a line's `..` is still watched. */
const NESTING = 6;
/** A folder that is copied into itself goes on and on. Nothing deeper than this is watched. */
const MAX_DEPTH = NESTING + 12;

/** Paths are relative to the site. `ws` is the workspace. */
export const FILES = [
  'ws/a.txt',
  'ws/b.txt',
  'ws/c1.log',
  'ws/c2.log',
  'ws/Upper.md',
  'ws/.hidden',
  'ws/pack.gz',
  'ws/d/a.txt',
  'ws/d/e.md',
  'ws/d/.dot',
  'ws/d/sub/a.txt',
  'ws/d/sub/f.log',
  'ws/g/b.txt',
  'ws/g/sub/h.md',
  'ws/.cfg/key',
  'out/a.txt',
  'out/o.md',
  'out/deep/p.log',
  'home/q.txt',
  'home/.rc',
];
export const FOLDERS = [...new Set(FILES.map(dirname)), 'ws/empty'];

/** A layout has some of these. `/` at the start of a target is the site. */
export const LINKS = {
  'ws/l.txt': '.cfg/key',
  'ws/.l': '../out/o.md',
  'ws/abs.md': '/home/.rc',
  'ws/chain.log': 'l.txt',
  'ws/gone.txt': '../out/made',
  'ws/ld': 'd/sub',
  'ws/lo': '../out/deep',
  'ws/d/m.txt': '../.hidden',
  'ws/d/lg': '../g/sub',
  'ws/d/sub/n.md': '../../b.txt',
  'ws/g/a.txt': '../../out/a.txt',
  'ws/g/same.log': 'b.txt',
  'out/back': '../ws/d',
};

export class Site {
  constructor() {
    this.top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'toolgate-reality-')));
    this.nest = join(this.top, 'n');
    this.root = join(this.top, ...Array(NESTING).fill('n'));
    this.workspace = join(this.root, 'ws');
    this.home = join(this.root, 'home');
  }

  /** Lays the site out anew, with these of the links. */
  build(links) {
    removeTree(this.nest);
    for (const folder of FOLDERS) fs.mkdirSync(join(this.root, folder), { recursive: true });
    for (const file of FILES) {
      const path = join(this.root, file);
      const text = `word ${file.length}\nline\n`;
      fs.writeFileSync(path, file.endsWith('.gz') ? gzipSync(text) : text);
      // Long ago, so that a write shows however coarse the clock is.
      fs.utimesSync(path, 1e9, 1e9);
    }
    for (const [link, target] of Object.entries(links)) {
      const text = target.startsWith('/') ? join(this.root, target) : target;
      fs.symlinkSync(text, join(this.root, link));
    }
  }

  watches(path) {
    return (
      path.startsWith(`${this.nest}/`) && relative(this.top, path).split('/').length <= MAX_DEPTH
    );
  }

  /** Each entry's real path, with a text that differs once the entry is changed or replaced. */
  entries(folder = this.nest, found = new Map()) {
    for (const name of fs.readdirSync(folder)) {
      const path = join(folder, name);
      if (!this.watches(path)) continue;
      const stat = fs.lstatSync(path);
      if (stat.isDirectory()) {
        found.set(path, `folder ${stat.mode}`);
        // A line may have locked it.
        if ((stat.mode & 0o700) !== 0o700) fs.chmodSync(path, 0o700);
        this.entries(path, found);
      } else if (stat.isSymbolicLink()) {
        found.set(path, `link ${fs.readlinkSync(path)}`);
      } else {
        found.set(path, `file ${stat.ino} ${stat.mode} ${stat.size} ${stat.mtimeMs}`);
      }
    }
    return found;
  }

  remove() {
    removeTree(this.top);
  }
}

/** Node's own `rm` fails on a tree that is deeper than a path may be long. */
function removeTree(path) {
  execFileSync('rm', ['-rf', '--', path]);
}
