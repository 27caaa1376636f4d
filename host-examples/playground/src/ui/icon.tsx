/** Strokes on a 16-unit grid. Each verdict has a shape of its own, so none relies on colour. */
const STROKES = {
  allow: 'M3 8.5l3.3 3.3L13 4.7',
  ask: 'M5.2 5.6a2.8 2.8 0 1 1 4.3 2.4C8.6 8.6 8 9 8 10M8 13v.1',
  deny: 'M4 4l8 8M12 4l-8 8',
  stop: 'M5.4 1.8h5.2l3.6 3.6v5.2l-3.6 3.6H5.4l-3.6-3.6V5.4zM5.5 8h5',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.6v.1',
  link: 'M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1',
  download: 'M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11',
  upload: 'M8 10.5v-8M4.5 5.5L8 2l3.5 3.5M2.5 13.5h11',
  folder: 'M2 3.5h4.2l1.5 1.8H14v7.2H2z',
  clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3.2l2.2 1.3',
  code: 'M5 4.5L1.5 8 5 11.5M11 4.5L14.5 8 11 11.5',
  copy: 'M5.5 5.5h8v8h-8zM2.5 10.5v-8h8',
  theme: 'M13.8 9.6A6 6 0 1 1 6.4 2.2a5.4 5.4 0 0 0 7.4 7.4z',
  play: 'M4.5 2.8L13 8l-8.5 5.2z',
  pause: 'M5.5 3v10M10.5 3v10',
  step: 'M3.5 3.5L10 8l-6.5 4.5zM13 3.5v9',
  end: 'M3 4l4 4-4 4M9 4l4 4-4 4',
  restart: 'M2.8 8A5.2 5.2 0 1 0 4.5 4.2L2.5 6M2.5 2.5V6H6',
  plus: 'M8 3v10M3 8h10',
  arrow: 'M2.5 8h11M9.5 4l4 4-4 4',
};

export function Icon({ name }: { name: keyof typeof STROKES }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}
