export * from '../adapters/langchain.js';
