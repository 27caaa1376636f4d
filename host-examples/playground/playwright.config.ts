import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

const onPath = (name: string) =>
  (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
const executablePath =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);

if (!executablePath) {
  console.error('THE PLAYGROUND WAS NOT TESTED: Chromium is not on PATH, and CHROMIUM is not set.');
  process.exit(process.env.CI ? 1 : 0);
}

export default defineConfig({
  testDir: 'test',
  outputDir: '../../target/playground-tests',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    launchOptions: { executablePath, args: ['--disable-gpu', '--disable-quic'] },
  },
});
