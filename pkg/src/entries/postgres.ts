export {
  type Client as PostgresClient,
  type Pool as PostgresPool,
  PostgresStore,
} from '../store/postgres.js';
