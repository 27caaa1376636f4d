export * from '../adapters/ai.js';
