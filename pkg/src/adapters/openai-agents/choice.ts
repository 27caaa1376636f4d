// Which model an agent uses, and the settings that follow from that. The SDK derives them from the
// model's name, and sees only an object once the gate stands in for the model. So they are derived here.

import * as sdk from '@openai/agents';

/**
 * Where models come from.
 *
 * A model that a stored prompt chooses is priced by the name in its reply.
 */
export interface ModelSource {
  /** The runner that will run the agent, for its `model` and its `modelProvider`. */
  runner?: sdk.Runner;
  /** Looks up a model that an agent gives by name. The default is the runner's, or else the SDK's. */
  modelProvider?: sdk.ModelProvider;
}

/** A request as the runner would have made it, and whom it goes to. */
export interface Choice {
  model: sdk.Model;
  request: sdk.ModelRequest;
  /** None where only the reply can tell. */
  name?: string;
}

export class ModelChooser {
  readonly #agent: sdk.Agent;
  readonly #provider?: sdk.ModelProvider;
  /** Empty for the SDK's default. */
  readonly #given: sdk.Model | string;

  constructor(agent: sdk.Agent, { runner, modelProvider }: ModelSource) {
    this.#agent = agent;
    this.#provider = modelProvider ?? runner?.config.modelProvider;
    this.#given = agent.model || runner?.config.model || '';
  }

  async model(): Promise<sdk.Model> {
    if (typeof this.#given !== 'string') return this.#given;
    const provider = this.#provider ?? new sdk.Runner().config.modelProvider;
    return provider.getModel(this.#given || sdk.getDefaultModel());
  }

  async choose(made: sdk.ModelRequest): Promise<Choice> {
    const model = await this.model();
    if (typeof this.#given !== 'string') return { model, request: made };

    const { overridePromptModel: _, ...unforced } = made;
    const request = this.#given ? made : unforced;
    const promptChooses = !this.#given && request.prompt && model.supportsPromptModelSelection;
    if (promptChooses) return { model, request };

    const name = this.#given || sdk.getDefaultModel();
    let { modelSettings } = request;
    if (!Object(this.#agent).hasExplicitModelSettings()) {
      modelSettings = withDefaults(request, sdk.getDefaultModelSettings(name));
    }
    if (!reasons(name) && reasons(sdk.getDefaultModel())) {
      modelSettings = withoutReasoning(modelSettings);
    }
    return { model, request: { ...request, modelSettings }, name };
  }
}

/** The SDK has default settings for just the models that it takes to reason. */
function reasons(model: string): boolean {
  return Object.keys(sdk.getDefaultModelSettings(model)).length > 0;
}

function withDefaults(request: sdk.ModelRequest, defaults: sdk.ModelSettings): sdk.ModelSettings {
  const given = request.modelSettings;
  const merged = { ...defaults, ...given };
  if (defaults.text && given.text) merged.text = { ...defaults.text, ...given.text };
  if (defaults.reasoning && given.reasoning) {
    merged.reasoning = { ...defaults.reasoning, ...given.reasoning };
  }
  // Chat Completions leaves out an effort that nobody asked for, where the model would reject it.
  // The runner knows the request by this object, so it is changed in place.
  const { _internal: internal } = Object(request);
  if (internal && defaults.reasoning && given.reasoning?.effort === undefined) {
    internal.reasoningEffortImplicit = true;
  }
  return merged;
}

/** An older model is spared the settings for reasoning, if any of them is in `providerData`. */
function withoutReasoning(settings: sdk.ModelSettings): sdk.ModelSettings {
  const { reasoning, reasoning_effort, ...providerData } = settings.providerData ?? {};
  if (!reasoning && !reasoning_effort && !providerData.text?.verbosity) return settings;
  if (providerData.text) providerData.text = { ...providerData.text, verbosity: undefined };
  const plain = { ...settings, providerData };
  if (plain.text) plain.text = { ...plain.text, verbosity: undefined };
  if (plain.reasoning)
    plain.reasoning = { ...plain.reasoning, effort: undefined, summary: undefined };
  return plain;
}
