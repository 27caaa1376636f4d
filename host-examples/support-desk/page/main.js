import { refreshChat, send, startConversation } from './chat.js';
import { byId, post, setText } from './common.js';
import { refreshManager } from './manager.js';

const POLL_MILLISECONDS = 2000;

const { tenants, customers } = await post('/shops');
const picker = byId('customer');
for (const { id, tenant } of customers) {
  picker.add(new Option(`${id}, of the ${tenants[tenant].name.toLowerCase()}`, id));
}
const chosen = () => customers[picker.selectedIndex];

async function refresh() {
  try {
    const customer = chosen();
    await Promise.all([refreshManager(customer, tenants[customer.tenant], refresh), refreshChat()]);
    setText(byId('manager-error'), '');
  } catch (error) {
    setText(byId('manager-error'), error.message);
  }
}

function restart() {
  startConversation(chosen(), customers);
  refresh();
}

picker.addEventListener('change', restart);
byId('restart').addEventListener('click', restart);
byId('compose').addEventListener('submit', (event) => {
  event.preventDefault();
  send().then(refresh);
});
restart();
setInterval(refresh, POLL_MILLISECONDS);
