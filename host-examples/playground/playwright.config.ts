import { defineConfig } from '@playwright/test';
import { projects } from '../../tests/browsers.js';

export default defineConfig({
  testDir: 'test',
  outputDir: '../../target/playground-tests',
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: { viewport: { width: 1280, height: 800 } },
  projects: projects('the playground', ['Chromium', 'Firefox']),
});
