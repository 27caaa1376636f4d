// The Chromium that the pages are tested in.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const onPath = (name: string) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));

/** Playwright's options to launch it. Without one, this says that `page` was not tested, and exits. */
export function launchOptions(page: string) {
  const executablePath =
    process.env.CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);
  if (executablePath) return { executablePath, args: ['--disable-gpu', '--disable-quic'] };
  console.error(
    `${page.toUpperCase()} WAS NOT TESTED: Chromium is not on PATH, and CHROMIUM is not set.`,
  );
  process.exit(process.env.CI ? 1 : 0);
}
