export { PostgresStore } from '../store/postgres.js';
