// A seeded grammar of harmless lines.
//
// It leaves out, by name, what docs/shell.md lists as taken on trust:
// - programs that follow the links which they meet in a folder: `grep -R`, `find -L`, `cp -rL`,
//   `tar -h`, `diff` of two folders, and `cp -r` onto a tree that holds links;
// - names that begin with `-` or hold white space;
// - extracting an archive.

import { basename, dirname } from 'node:path';
import { Paths } from './paths.js';
import { FILES, FOLDERS, LINKS } from './site.js';

/** Commands that read the files after them. `a|b` is one or the other. */
const READERS = [
  'cat |-n|-A|--',
  'head |-1|-n1|-c_3|--lines_1|-q',
  'tail |-n_+2|-c3|-v',
  'wc |-l|-w|-L',
  'sort |-r|-k_1|-t_,|-u|-m',
  'cut -c1|-f_1|-d_,_-f1',
  'grep word|-n_word|-e_word|-c_-i_word|-A_1_word|--max-count_1_word|-F_--_word',
  'sed -n_p|s/a/b/|-e_1d|-E_-s_1q',
  "awk 1|-F_,_'{print}'|-v_n=1_'NR>n'",
  'nl |-ba|-w_2',
  'od |-c|-N_4|-A_n|-w8',
  'tac |-s_,',
  'paste |-s|-d_,',
  'fold |-w_5',
  'fmt |-w_9',
  'expand |-t_2',
  'md5sum |-b|--tag',
  'sha256sum |-z',
  'cksum ',
  'base64 |-w_0',
  'zcat -f',
  'gzip -c',
];

/** Commands that change or remove the files after them. */
const CHANGERS = [
  'rm |-f|-v|--',
  'touch |-c|-m|-d_2001-02-03|-h',
  'truncate -s_0|--size=1|-c_-s1',
  'chmod 600|u+x|-c_go-r',
  'sed -i_s/w/v/|-i.bak_1d|-n_-i_p|--in-place=.old_-e_1d|--follow-symlinks_-i_1d',
  'shred -n_1_-x|-u_-n0',
  'gzip |-k|-f|-S_.x',
  'tee |-a',
];

const WRAPPERS = [
  'timeout 20|-k_1_20|-s_INT_20',
  'env |A=1|-u_A|--',
  'nice |-n_5|-3',
  'nohup ',
  'stdbuf -oL|-o_0',
  'command |-p',
  'time |-p',
  'setsid -w',
  'LANG=C ',
];

const FIND_TESTS = [
  '',
  '-type f',
  '! -type d',
  '-type l',
  "-name '*.txt'",
  "-type f -name '*.md'",
  "-iname 'A*'",
  "-name '.*' ! -type d",
  "\\( -name '*.log' -o -name '*.md' \\)",
  "-path '*/sub/*'",
  '-maxdepth 1 -xtype f',
  '-mindepth 2 -name a.txt',
  "-name sub -prune -o -name '*.txt'",
  "-name '*.md' -o -type f",
];

export class Lines {
  constructor(random, site) {
    this.random = random;
    this.site = site;
    this.paths = new Paths(random, site);
  }

  line() {
    const { random } = this;
    const first = random.chance(30) ? [this.placement()] : [];
    if (random.chance(5)) first.push(this.placement());
    if (random.chance(6)) first.push(this.option());
    if (random.chance(30)) first.push(this.changeOfFolder());
    const steps = [...first, this.statement(), ...(random.chance(25) ? [this.statement()] : [])];
    return steps.reduce(
      (line, step) => `${line}${random.pick(['; ', ' && ', ' && ', '\n'])}${step}`,
    );
  }

  one(...makers) {
    return this.random.pick(makers)();
  }

  /** A program and one choice of its flags. */
  withFlags(table) {
    const [program, flags] = this.random.pick(table).split(' ');
    return `${program} ${this.random.pick(flags.split('|')).replaceAll('_', ' ')}`.trim();
  }

  onFiles() {
    return this.withFlags(this.random.chance(65) ? READERS : CHANGERS);
  }

  option() {
    const options = ['globstar', 'globstar', 'nullglob', 'dotglob', 'nocaseglob'];
    return `shopt -s ${this.random.pick(options)}`;
  }

  /** Moves, copies or links something, and notes what can then be reached under the new name. */
  placement() {
    const { random, paths } = this;
    const links = Object.keys(LINKS);
    const source = random.pick(
      random.pick([FOLDERS, FOLDERS, links, FILES]).filter((it) => it !== 'ws'),
    );
    const folder = random.pick(['ws', 'ws', 'ws/empty', 'ws/g/sub', 'out']);
    const isInto = random.chance(35);
    let placed = `${folder}/${isInto ? basename(source) : 'fresh'}`;
    const to =
      paths.plain(isInto ? folder : placed) + random.pick(isInto ? ['', '/'] : ['', '', '/']);
    const from = paths.plain(source);
    const fromLink = () =>
      Object.assign(new Paths(random, this.site), { here: folder }).plain(source);
    let command = this.one(
      () => `mv ${random.pick(['', '-f ', '-n ', '-b '])}${from} ${to}`,
      () => `mv ${from} ${to}`,
      () => `cp ${random.pick(['-r', '-a', '-R', '-P', '-rl'])} ${from} ${to}`,
      () => `ln ${random.pick(['-s', '-sf', '-sn'])} ${fromLink()} ${to}`,
      () => `ln -s ${this.site.root}/${source} ${to}`,
      () => `ln ${random.pick(['-sr', '-f'])} ${from} ${to}`,
      () => (isInto ? `mv -t ${to} ${from}` : `mv -T ${from} ${to}`),
      () =>
        isInto
          ? `mv ${paths.plain(dirname(source))}/${basename(source)}* ${to}`
          : `cp -a ${from}/. ${to}`,
    );
    if (random.chance(20)) {
      command += ` && ${random.pick(['mv', 'ln -s', 'cp -a'])} ${paths.plain(placed)} again`;
      placed = 'ws/again';
    }
    const held = [...FILES, ...links].filter((path) => path.startsWith(`${source}/`));
    const tails = held.map((path) => path.slice(source.length));
    const guesses = FILES.includes(source)
      ? ['']
      : ['', '/a.txt', '/n.md', '/../a.txt', '/../b.txt'];
    paths.placed = [...tails, ...tails, ...guesses].map((tail) => placed + tail);
    return command;
  }

  changeOfFolder() {
    const { random, paths } = this;
    const folder = paths.someFolder();
    const word = paths.word(folder);
    if (random.chance(25)) {
      return this.one(
        () => '{ cd missing || true; }',
        () => `{ cd ${word}/missing; true; }`,
        () => `(cd ${word})`,
        () => `cd ${word} | cat`,
        () => `cd ${word} && cd - >/dev/null`,
        () => `pushd ${word} && popd`,
      );
    }
    if (random.chance(12)) {
      // Where `..` in the text leads nowhere, bash takes it as the kernel does.
      const [link, here] = random.pick([
        ['ld', 'ws/d/sub'],
        ['lo', 'out/deep'],
        ['d/lg', 'ws/g/sub'],
      ]);
      paths.here = here;
      return `cd ${link}${random.pick(['/', ' && cd '])}../${basename(here)}`;
    }
    const backsOut = folder.includes('/') && random.chance(20);
    paths.here = backsOut ? dirname(folder) : folder;
    const cd = random.pick([
      'cd',
      'cd',
      'cd',
      'cd',
      'cd',
      'cd -L',
      'cd --',
      'cd -P',
      'pushd',
      'builtin cd',
    ]);
    return backsOut ? `${cd} ${word}${random.pick(['/..', ' && cd ..'])}` : `${cd} ${word}`;
  }

  statement() {
    const { paths } = this;
    return this.one(
      () => this.command(),
      () => this.command(),
      () => this.command(),
      () => this.wrapped(),
      () => this.redirected(),
      // In braces, or a failure before it would leave the variable empty.
      () => `{ ${this.withVariable()}; }`,
      () => this.listed(),
      () => this.listed(),
      () =>
        this.one(
          () => `${this.command()} | ${this.onFiles()} ${paths.files()}`,
          () => `if [ -f ${paths.file()} ]; then ${this.command()}; else ${this.command()}; fi`,
          () => `{ ${this.command()} || ${this.command()}; }`,
          () => `echo "$( ${this.command()} )"`,
          () => `cat <(${this.command()})`,
          () => `case a in a) ${this.command()};; esac`,
        ),
    );
  }

  command() {
    const { random, paths } = this;
    const flag = (...flags) => random.pick(flags);
    if (random.chance(45)) return `${this.onFiles()} ${paths.files()}`;
    return this.one(
      () => `${this.onFiles()} ${paths.file()} ${paths.files()}`,
      () =>
        `cp ${flag('', '-f', '-p', '-b', '-u', '--backup=t', '-S .old')} ${paths.file()} ${paths.output()}`,
      () => `cp ${flag('', '-v', '-b', '--remove-destination')} ${paths.files()} ${paths.folder()}`,
      () => `cp -t ${paths.folder()} ${paths.files()}`,
      () => `cp --parents d/${flag('a.txt', 'sub/a.txt')} ${paths.folder()}`,
      () =>
        `install ${flag('', '-m 644', '-D', '-b')} ${paths.file()} ${flag(paths.output(), paths.folder())}`,
      () => `rm ${flag('-r', '-rf', '-d')} ${paths.folders()}`,
      () => `rmdir ${flag('', '-p')} ${paths.folders()}`,
      () => `mv ${flag('', '-b', '-u')} ${paths.files()} ${flag(paths.output(), paths.folder())}`,
      () =>
        `ln ${flag('', '-f', '-sf', '-sr', '-sb')} ${paths.files()} ${flag(paths.output(), paths.folder())}`,
      () => `install -d ${paths.folder()}/${flag('x/y', 'x/../y')}`,
      () => `${flag('touch -r', 'chmod --reference', 'shuf -o')} ${paths.file()} ${paths.files()}`,
      () => `unlink ${paths.file()}`,
      () =>
        `mkdir ${flag('', '-p', '-m 700')} ${paths.folder()}/${flag('x', 'x/y', '{x,y}', 'x/../y')}`,
      () => `chmod -R g+w ${paths.folders()}`,
      () =>
        `grep ${flag('-r', '-rn', '-rl', "-r --include='*.txt'", '-d recurse')} word ${flag('', paths.folders())}`,
      () => `grep -f ${paths.file()} ${paths.files()}`,
      () => `sort -o ${paths.output()} ${paths.files()}`,
      () => `uniq ${flag('', '-c', '-f 1')} ${paths.files()} ${flag('', paths.output())}`,
      () => `${flag('cmp', 'comm', 'join', 'diff', 'diff -u')} ${paths.file()} ${paths.file()}`,
      () => `diff ${paths.folder()} ${paths.word(random.pick(FILES))}`,
      () => `dd if=${paths.file()} of=${paths.output()} ${flag('', 'bs=1', 'conv=notrunc')}`,
      () =>
        `sed -n '${flag('w', 'r', 's/w/v/w', 'R')} ${paths.plain(paths.someFile())}' ${paths.file()}`,
      () => `awk '{ print > "${paths.plain(paths.someFile())}" }' ${paths.file()}`,
      () => `tar ${flag('cf', '-cf', '-c -f', 'czf')} ${paths.output()} ${paths.folders()}`,
      () => `tar -cf ${paths.output()} -C ${paths.folder()} ${flag('.', 'a.txt', 'sub')}`,
      () =>
        `${flag('zcat', 'gunzip', 'gzip -dk', 'gzip -t')} ${paths.words(flag('ws/pack', 'ws/pack.gz'))}`,
      () => `${flag('wc -l', 'sort')} --files0-from=- < <(printf '%s\\0' ${paths.file()})`,
    );
  }

  wrapped() {
    const { random, paths } = this;
    const command = () => `${this.onFiles()} ${paths.files()}`;
    const quoted = (line) => `'${line.replaceAll("'", "'\\''")}'`;
    return this.one(
      () => `${this.withFlags(WRAPPERS)} ${command()}`,
      () => `timeout 20 env nice ${command()}`,
      () => `bash -c ${quoted(this.command())}`,
      () => `sh -c ${quoted(`${this.onFiles()} "$1"`)} _ ${paths.files()}`,
      () => `{ f() { ${command()}; }; cd ${paths.folder()}; f; }`,
      () => `eval ${quoted(this.command())}`,
      () =>
        `env -C ${paths.folder()} ${this.onFiles()} ${random.pick(['a.txt', '../a.txt', '*.txt'])}`,
      () =>
        `(cd ${paths.folder()}; ${this.onFiles()} ${random.pick(['a.txt', '../b.txt', '*.md'])})`,
    );
  }

  redirected() {
    const { random, paths } = this;
    const into = random.pick(['>', '>>', '>|', '2>', '&>', '&>>', '1<>', '>&']);
    return this.one(
      () => `echo word ${into} ${paths.output()}`,
      () => `echo word ${into} ${paths.files()}`,
      () => `${this.withFlags(READERS)} < ${paths.files()}`,
      () => `{ cat; echo; } < ${paths.file()} ${into} ${paths.output()}`,
      () => `exec 3< ${paths.file()} 4> ${paths.output()}`,
      () => `echo word 2>&1 {v}> ${paths.output()}`,
      () => `exec 3< ${paths.file()} && echo word > /dev/fd/3`,
      () => `{ cat <<END\n$(cat ${paths.files()})\nEND\n}`,
      () => `read -r v < ${paths.file()}`,
      () => `echo "$(< ${paths.file()})"`,
      () => `cat <<< word > ${paths.output()}`,
    );
  }

  withVariable() {
    const { random, paths } = this;
    const use = random.pick(['$v', '"$v"', '"$v"', '"$v".bak', `\${v}`]);
    const file = paths.plain(paths.someFile());
    return this.one(
      () => `v=${paths.files()}; ${this.onFiles()} ${use}`,
      () =>
        `v=${paths.folder()}; ${this.onFiles()} "$v"/${random.pick(['a.txt', '*', '../a.txt'])}`,
      () => `v=${dirname(file)}; v+=/${basename(file)}; ${this.onFiles()} ${use}`,
      () => `v='${file} b.txt'; ${this.onFiles()} $v`,
      () => `for v in ${paths.files()} ${paths.files()}; do ${this.onFiles()} ${use}; done`,
      () => `for v in ${paths.folders()}; do ${this.onFiles()} "$v"/a.txt; done`,
      () => `for v in ${paths.folders()}; do cp ${paths.files()} "$v"; done`,
      () => `for v in ${paths.folder()}/**/; do ${this.onFiles()} "$v"new; done`,
      () =>
        `for v in ${random.pick(['1 2', '{1..2}', '$(seq 2)'])}; do ${this.onFiles()} c$v.log; done`,
      () => `v=a.txt; for w in x y; do ${this.onFiles()} ${use}; v=${file}; done`,
      () => `v=${file}; ${this.onFiles()} "\${v${random.pick([':-b.txt', '%.x', '/x/y'])}}"`,
    );
  }

  /** One command lists files, and another uses them. */
  listed() {
    const { random, paths } = this;
    const find = () =>
      `find ${random.pick(['', '', '', '-H '])}${paths.folders()} ${random.pick(FIND_TESTS)}`;
    const list = () =>
      this.one(
        find,
        find,
        () => `${find()} | ${random.pick(['sort', 'head -3', 'grep a', 'tail -n 2'])}`,
        () => `grep -rl ${random.pick(['', "--include='*.txt'"])} word ${paths.folders()}`,
        () => `grep -l word ${paths.files()}`,
        () => `echo ${paths.file()}`,
      );
    return this.one(
      () => `${find()} -exec ${this.onFiles()} {} ${random.pick(['+', '\\;'])}`,
      () => `${find()} -execdir ${this.onFiles()} {} \\;`,
      () => `${find()} -exec cp {} ${random.pick(['{}.bak', paths.folder()])} \\;`,
      () => `${find()} | xargs ${random.pick(['cp', 'mv', 'ln -f'])} -t ${paths.folder()}`,
      () => `${find()} -delete`,
      () => `${find()} -print0 | xargs -0 ${this.onFiles()}`,
      () => `${list()} | xargs ${random.pick(['', '-r', '-n 1'])} ${this.onFiles()}`,
      () => `${list()} | xargs -I{} ${this.onFiles()} {}`,
      () => `${list()} | while read -r v; do ${this.onFiles()} "$v"; done`,
      () => `${this.onFiles()} $(${list()})`,
    );
  }
}
