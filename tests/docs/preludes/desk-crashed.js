import { answer, session } from './desk-queued.js';

await session.send({ event: 'resolve', ...answer });
