import axe from 'axe-core';
import { test as base, expect } from './fixtures.js';

const HOSTILE =
  '<img src=x onerror="document.title=1"><script>document.title=1</script><b>bold</b>';

const STORES = {
  'in memory': base.extend({ server: async ({ start }, use) => use(await start()) }),
  'on PostgreSQL': base.extend({
    server: async ({ start, database }, use) => use(await start(database.url)),
  }),
};

for (const [where, test] of Object.entries(STORES)) {
  test.describe(where, () => {
    test('a manager approves, edits and refuses, within a cap that conversations share', async ({
      desk,
      page,
      server,
    }) => {
      await desk.open(server);
      await desk.say('Refund 40 on A1');
      await expect(desk.cap).toContainText('40 of 500');

      await desk.say('Refund 300 on A1 because it is broken');
      await expect(desk.badge).toHaveText('This has been sent for approval.');
      await desk.answer('Approve');
      await expect(desk.badge).toHaveText('This was approved, and has been done.');
      await desk.say('Is there any news?');
      await desk.say('And now?');
      await expect(desk.log.getByText('Your refund was approved')).toHaveCount(1);

      await page.getByRole('button', { name: 'New conversation' }).click();
      await desk.say('Refund 150 on A2');
      await desk.answer('Refuse', { Reason: 'They were ridden.' });
      await expect(desk.badge).toHaveText('This was not approved.');
      await desk.say('Refund 160 on A2');
      await expect(desk.log).toContainText('Your refund was refused. They were ridden.');
      await desk.answer('Approve', { Amount: '120' });
      await expect(desk.cap).toContainText('460 of 500');

      await desk.say('Refund 50 on A2');
      await expect(desk.badge).toHaveText('This would go over a limit, so it was not done.');
      expect(await server.stop()).toEqual(['paid 40 on A1', 'paid 300 on A1', 'paid 120 on A2']);
    });

    test("hostile text stays text, and no rule's reason reaches the customer", async ({
      desk,
      page,
      server,
    }) => {
      const replies = [];
      page.on(
        'response',
        (reply) => reply.url().includes('/customer/') && replies.push(reply.text()),
      );
      await desk.open(server);
      for (const text of ['Where is B1?', 'Refund 40 on A1 because of 4111 1111 1111 1111']) {
        await desk.say(text);
        await expect(desk.badge).toHaveText('The assistant cannot do this.');
      }
      await expect(desk.log.locator('[data-status=denied]')).toHaveCount(2);

      await desk.say(`Refund 400 on A1 because ${HOSTILE}`);
      await expect(desk.requests.locator('blockquote')).toHaveText(HOSTILE);
      await desk.answer('Refuse', { Reason: HOSTILE });
      await expect(desk.answered).toHaveText('You have refused it.');
      await desk.say('Is there any news?');
      await expect(desk.log).toContainText(`Your refund was refused. ${HOSTILE}`);
      await expect(page.locator('main').locator('img, script, b')).toHaveCount(0);
      expect((await Promise.all(replies)).join()).not.toMatch(
        /need a manager|not this customer|our records/,
      );
      expect(await server.stop()).toEqual([]);
    });

    test('a shop has its own queue, and its spent budget stops only its own agent', async ({
      desk,
      page,
      server,
    }) => {
      await server.say('Refund 400 on A1');
      await desk.open(server);
      await expect(desk.requests).toHaveCount(1);
      await page.getByLabel('Chat as').selectOption('C-201');
      await expect(desk.requests).toHaveCount(0);
      for (let message = 0; message < 3; message++) await desk.say('Where is K1?');
      await expect(page.locator('#chat-error')).toHaveText(
        'The assistant has reached its usage limit.',
      );

      await page.getByLabel('Chat as').selectOption('C-102');
      await desk.say('Where is B1?');
      await expect(desk.log).toContainText('a cargo bike, has been delivered');
    });
  });
}

STORES['in memory'](
  'axe finds no fault, light or dark, wide or narrow',
  async ({ desk, page, server }) => {
    await desk.open(server);
    await expect(page.getByText('This example has no sign-in.')).toBeVisible();
    for (const text of [
      'Refund 40 on B1',
      'Refund 200 on A2',
      'Refund 400 on A1 because it is broken',
    ])
      await desk.say(text);
    await desk.answer('Approve');
    await expect(desk.log.locator('[data-status=done]')).toHaveCount(1);
    await page.evaluate(axe.source);
    for (const [colorScheme, width] of [
      ['light', 1280],
      ['dark', 320],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      const { violations } = await page.evaluate(() =>
        window.axe.run({ resultTypes: ['violations'] }),
      );
      expect(violations).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  },
);
