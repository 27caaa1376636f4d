// These meet the page before it has started, so they do without the `app` fixture.

import axe from 'axe-core';
import { expect, test } from './support.js';

const [MODULE, BUNDLE] = [/\.wasm$/, /\/index-.*\.js$/];

async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const faults = await page.evaluate(async () =>
    (await window.axe.run()).violations.map(({ id }) => id),
  );
  expect(faults).toEqual([]);
}

for (const [name, address] of Object.entries({ module: MODULE, script: BUNDLE })) {
  test(`the frame and a loading state show while the ${name} is on its way`, async ({
    page,
    site,
  }) => {
    let arrive;
    const arrival = new Promise((resolve) => {
      arrive = resolve;
    });
    await page.route(address, (route) => arrival.then(() => route.continue()));
    await page.goto(site, { waitUntil: 'commit' });
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('toolgate playground');
    await expect(page.getByRole('status')).toHaveText('Loading the policy engine…');
    await expect(page.getByRole('alert')).toBeHidden();
    if (address === MODULE) await expectAccessible(page);
    arrive();
    await expect(page.getByRole('tabpanel')).toBeVisible();
    await expect(page.getByText('Loading the policy engine')).toHaveCount(0);
    await expect(page.getByRole('heading', { level: 1 })).toHaveCount(1);
  });
}

const missing = (route) => route.fulfill({ status: 404, body: 'none' });

for (const [fault, address, answer, cause] of [
  ['a missing module', MODULE, missing, 'toolgate.wasm could not be fetched (404)'],
  ['a lost connection', MODULE, (route) => route.abort(), 'Check your connection'],
  ['a damaged module', MODULE, (route) => route.fulfill({ body: '<html>' }), 'is damaged'],
  ['a missing script', BUNDLE, missing, 'Its script could not be fetched'],
]) {
  test(`${fault} is named, and the page can try again`, async ({ page, site }) => {
    await page.route(address, answer);
    await page.goto(site);
    await expect(page.getByRole('alert')).toContainText('The playground did not start');
    await expect(page.getByRole('alert')).toContainText(cause);
    await expect(page.getByText('Loading the policy engine')).toBeHidden();
    await expectAccessible(page);
    await page.unroute(address);
    await page.getByRole('button', { name: 'Try again' }).click();
    await expect(page.getByRole('tabpanel')).toBeVisible();
  });
}
