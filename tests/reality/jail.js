// Runs a program where it can change nothing but one folder, whatever its arguments come to.

import { spawnSync } from 'node:child_process';

/** All that it sees of this machine, and only to read. */
const SYSTEM = ['/usr', '/bin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'];

/** Returns what `spawnSync` does. When the program ends, so does all that it started. */
export function runJailed(site, words) {
  const jail = [
    ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ...SYSTEM.map((path) => ['--ro-bind-try', path, path]),
    ['--dev', '/dev', '--proc', '/proc', '--bind', site.top, site.top],
    ['--remount-ro', '/dev', '--remount-ro', '/proc', '--remount-ro', '/'],
    ['--chdir', site.workspace],
  ];
  return spawnSync('bwrap', [...jail.flat(), ...words], {
    env: { PATH: '/usr/bin:/bin', HOME: site.home, TMPDIR: site.top, LC_ALL: 'C' },
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    timeout: 60_000,
  });
}
