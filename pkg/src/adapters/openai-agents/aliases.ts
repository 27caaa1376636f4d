// The SDK calls a tool by a bare name. These are the names that say where it is from.

import { type Agent, getAllMcpTools, type RunContext, type Tool } from '@openai/agents';
import * as utils from '@openai/agents/utils';
import { fault } from '../../errors.js';

/** The SDK names a server that has no name by its command or URL, which may hold a secret. */
const UNNAMED = /^stdio: |^sse: |^streamable-http: |:\/\//;

/** `namespace/name`, for a tool of a `toolNamespace`. */
export function aliasOfTool(tool: Tool): string | undefined {
  const namespace = namespaceOf(tool);
  return namespace && `${namespace}/${tool.name}`;
}

export function namespaceOf(tool: Tool): string | undefined {
  const qualified = utils.getFunctionToolDisplayName(tool) ?? tool.name;
  return qualified === tool.name ? undefined : qualified.slice(0, -`.${tool.name}`.length);
}

/** `server/name` for each MCP tool of an agent. The SDK does not tell which server a tool is from. */
export class McpAliases {
  readonly #agent: Agent;
  #aliases = new Map<string, string>();
  /** The servers and tools that the aliases were worked out for. */
  #listing?: string;

  constructor(agent: Agent) {
    this.#agent = agent;
  }

  of(tool: string): string | undefined {
    return this.#aliases.get(tool);
  }

  /** Asks each server for its own tools, unless the agent's are the same as last time. */
  async learn(tools: Tool[], runContext: RunContext): Promise<void> {
    const agent = this.#agent;
    const names = tools.map(({ name }) => name);
    const listing = JSON.stringify([agent.mcpServers.map(({ name }) => name), names]);
    if (listing === this.#listing) return;

    const isPrefixed = agent.mcpConfig.includeServerInToolNames === true;
    const isPlain = agent.mcpServers.length === 1 && !isPrefixed;
    const found: { name: string; alias: string }[] = [];
    for (const server of agent.mcpServers) {
      const own = isPlain
        ? tools
        : await getAllMcpTools({ mcpServers: [server], runContext, agent });
      const prefix = UNNAMED.test(server.name) ? '' : `${server.name}/`;
      found.push(...own.map(({ name }) => ({ name, alias: prefix + name })));
    }
    // A prefixed name may be cut short or end in a hash, but the tools keep their order.
    const isWhole = isPrefixed
      ? found.length === names.length
      : names.every((name) => found.some((tool) => tool.name === name));
    if (!isWhole && found.length) {
      const message = `The MCP tools of \`${agent.name}\` changed while they were listed, so their servers cannot be told.`;
      throw fault('bad_argument', message);
    }
    this.#aliases = new Map(
      found.map(({ name, alias }, index) => [isPrefixed ? (names[index] ?? name) : name, alias]),
    );
    this.#listing = listing;
  }
}
