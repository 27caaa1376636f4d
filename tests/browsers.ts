// The browsers that the pages are tested in. They are the system's own, so nothing is downloaded.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const chromium = (executablePath: string) => ({
  browserName: 'chromium' as const,
  permissions: ['clipboard-read', 'clipboard-write'],
  launchOptions: { executablePath, args: ['--disable-gpu', '--disable-quic'] },
});

const firefox = (executablePath: string) => ({
  browserName: 'firefox' as const,
  // This channel speaks WebDriver BiDi to a stock Firefox. The default needs Playwright's own build.
  // From 1.65 Playwright opens each context with `emulation.setMediaFeaturesOverride`, which
  // Firefox ESR 153 lacks, so a page that is tested here holds Playwright at 1.64.
  channel: 'moz-firefox',
  launchOptions: {
    executablePath,
    firefoxUserPrefs: {
      // The pages are served at a loopback address. With no names and no proxy, Firefox's own
      // services have nowhere to call.
      'network.dns.disabled': true,
      'network.proxy.type': 0,
      'network.trr.mode': 5,
      'network.captive-portal-service.enabled': false,
      'dom.push.connection.enabled': false,
      // The list of downloads would take the keyboard from the page.
      'browser.download.alwaysOpenPanel': false,
      // Firefox has no clipboard permission to grant.
      'dom.events.testing.asyncClipboard': true,
    },
  },
});

const BROWSERS = {
  Chromium: { programs: ['chromium', 'chromium-browser', 'google-chrome'], options: chromium },
  Firefox: { programs: ['firefox-esr', 'firefox'], options: firefox },
};

const onPath = (program: string) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, program));

/**
 * A Playwright project for each of these browsers. For one that is missing, this says that `page`
 * was not tested in it. That fails under CI, and elsewhere the others still run.
 */
export function projects(page: string, names: (keyof typeof BROWSERS)[]) {
  const found = [];
  for (const name of names) {
    const { programs, options } = BROWSERS[name];
    const variable = name.toUpperCase();
    const path = process.env[variable] || programs.flatMap(onPath).find(existsSync);
    if (path) {
      found.push({ name: name.toLowerCase(), use: options(path) });
    } else {
      console.error(
        `${page.toUpperCase()} WAS NOT TESTED IN ${variable}: ${name} is not on PATH, and ${variable} is not set.`,
      );
    }
  }
  if (process.env.CI && found.length < names.length) process.exit(1);
  if (!found.length) process.exit(0);
  return found;
}
