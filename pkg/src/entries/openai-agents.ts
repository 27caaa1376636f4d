export * from '../adapters/openai-agents.js';
