// Runs before the first paint and apart from the bundle, so that it can tell of the bundle's
// failure. It is a file because the content security policy admits no inline script.

try {
  document.documentElement.dataset.theme = localStorage.getItem('toolgate.theme') ?? 'system';
} catch {
  document.documentElement.dataset.theme = 'system';
}

function showFailure({ target, error, message }) {
  const failure = document.getElementById('failure');
  const isScript = target instanceof HTMLScriptElement;
  // The page may have started already, and it can do without a picture.
  if (!failure || (target !== window && !isScript)) return;
  const cause = isScript ? 'Its script could not be fetched.' : (error?.message ?? message);
  document.getElementById('cause').textContent = cause;
  document.getElementById('retry').onclick = () => location.reload();
  document.getElementById('loading').hidden = true;
  failure.hidden = false;
}

addEventListener('error', showFailure, { capture: true });
