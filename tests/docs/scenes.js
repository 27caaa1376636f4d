// What an example takes for granted. A scene is for the block on its `page` that `has` this text.
//
// prelude  A file in preludes/, whose globals a script uses
// after    Code to add to a script
// prepare  Sets up a command's folder, and may return the block with this machine's names in it
// input    Standard input
// prints   The output, where the page does not show it
//
// Each file in scenes/ has those of one part of the manual.

import { readdirSync } from 'node:fs';

const files = readdirSync(new URL('scenes', import.meta.url));
const parts = await Promise.all(files.map((file) => import(`./scenes/${file}`)));
export const SCENES = parts.flatMap((part) => part.default);
