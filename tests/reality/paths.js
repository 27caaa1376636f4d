// Seeded ways to spell a path of the site.

import { basename, dirname, relative } from 'node:path';
import { FILES, FOLDERS, LINKS } from './site.js';

const FOLDER_LINKS = ['ws/ld', 'ws/lo', 'ws/d/lg', 'out/back'];
const FILE_LINKS = Object.keys(LINKS).filter((link) => !FOLDER_LINKS.includes(link));
/** Files that are reached through a link to a folder, or by a step up after one. */
const BEYOND_LINKS = [
  'ws/ld/a.txt',
  'ws/ld/n.md',
  'ws/ld/../e.md',
  'ws/ld/../m.txt',
  'ws/lo/p.log',
  'ws/lo/../a.txt',
  'ws/d/lg/h.md',
  'ws/d/lg/../b.txt',
  'out/back/../a.txt',
  'ws/d/../g/a.txt',
];

/** Each turns a name into a pattern that matches it. */
const GLOBS = [
  (name) => (name.startsWith('.') ? '.[!.]*' : '*'),
  (name) => name.replace(/^[^.]+/, '*'),
  (name) => `${name.slice(0, 1 + name.startsWith('.'))}*`,
  (name) => name.replace(/\w/, '?'),
  (name) => name.replace(/\w$/, '?'),
  (name) => name.replace(/[a-z]/, '[a-z]'),
  (name) => name.replace(/\w/, '[$&_]'),
  (name) => name.replace(/\w/, '[!0-9]'),
  (name) => name.replace(/\w/, '[^_]'),
  (name) => name.replace(/\w/, '[[:alnum:]]'),
  (name) => name.replace(/\w/, '[]$&]'),
  (name) => name.replace(/\w/g, '$&*'),
];

/** Each spells the same word in another way. */
const QUOTINGS = [
  (path) => `'${path}'`,
  (path) => `"${path}"`,
  (path) => `$'${path}'`,
  (path) => path.replace(/\w/, '\\$&'),
  (path) => path.replace(/\w/, '"$&"'),
  (path) => `"$(echo ${path})"`,
  (path) => `./${path}`,
  (path) => path.replace('/', '//'),
  (path) => path.replace('/', '/./'),
  (path) => `"$PWD"/${path}`,
  (path) => `$(pwd)/${path}`,
  (path) => `~+/${path}`,
];

export class Paths {
  /** The folder that the line is expected to be in. */
  here = 'ws';
  /** What the line has put in place, as paths of the site. They are used more than the rest. */
  placed = [];

  constructor(random, site) {
    this.random = random;
    this.site = site;
  }

  /** A file, or a link to one. */
  someFile() {
    const { random } = this;
    if (this.placed.length && random.chance(75)) return random.pick(this.placed);
    return random.pick(random.pick([FILES, FILES, FILE_LINKS, BEYOND_LINKS]));
  }

  someFolder() {
    const { random } = this;
    if (this.placed.length && random.chance(60)) return dirname(random.pick(this.placed));
    return random.pick(random.chance(30) ? FOLDER_LINKS : FOLDERS);
  }

  /** The way from `here`, with any `..` in the path kept as it is. */
  plain(path) {
    const [start, ...rest] = path.split('/..');
    return [relative(`/${this.here}`, `/${start}`) || '.', ...rest].join('/..');
  }

  /** One word for one path. */
  word(path) {
    const { random } = this;
    if (path.startsWith('home/') && random.chance(70)) {
      return path.replace('home', random.pick(['~', '$HOME', '"$HOME"']));
    }
    if (random.chance(8)) return `${this.site.root}/${path}`;
    return random.chance(25) ? random.pick(QUOTINGS)(this.plain(path)) : this.plain(path);
  }

  /** A word that may become several, among them this path. */
  words(path) {
    const { random } = this;
    const segments = this.plain(path).split('/');
    const at = random.chance(70) ? segments.length - 1 : random.below(segments.length);
    if (random.chance(45) || /^\.\.?$/.test(segments[at])) return this.word(path);
    if (random.chance(20)) segments[at] = `{${segments[at]},${basename(random.pick(FILES))}}`;
    else if (random.chance(10)) segments.splice(-1, 1, '**', random.pick(GLOBS)(segments.at(-1)));
    else segments[at] = random.pick(GLOBS)(segments[at]);
    return segments.join('/');
  }

  file() {
    return this.word(this.someFile());
  }

  files() {
    return this.words(this.someFile());
  }

  folder() {
    return this.word(this.someFolder()) + this.random.pick(['', '', '', '/', '/.']);
  }

  folders() {
    return this.words(this.someFolder()) + this.random.pick(['', '', '/']);
  }

  /** A file to write, which may not exist yet. */
  output() {
    return this.random.chance(40) ? this.word(`${this.someFolder()}/new`) : this.file();
  }
}
