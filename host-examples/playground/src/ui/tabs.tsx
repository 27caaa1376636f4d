import type { ComponentChildren } from 'preact';

export interface Tab {
  name: string;
  label: ComponentChildren;
}

interface Props {
  tabs: Tab[];
  chosen: string;
  choose: (name: string) => void;
}

/** The tabs over the element whose id is `panel`. They are one tab stop, and arrows move within. */
export function Tabs({ tabs, chosen, choose }: Props) {
  const move = (event: KeyboardEvent) => {
    const at = tabs.findIndex(({ name }) => name === chosen);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : tabs.at(to % tabs.length);
    if (!tab) return;
    event.preventDefault();
    choose(tab.name);
    document.getElementById(`tab-${tab.name}`)?.focus();
  };
  return (
    <div class="bar tabs" role="tablist" aria-label="Ways to try the policy" onKeyDown={move}>
      {tabs.map(({ name, label }) => (
        <button
          key={name}
          type="button"
          role="tab"
          id={`tab-${name}`}
          aria-controls="panel"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => choose(name)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
