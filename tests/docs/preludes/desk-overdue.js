import { waiting } from './desk-queued.js';

Date.now = () => waiting.ask.expires_at + 1;
