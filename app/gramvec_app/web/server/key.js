// The API key. It stays in this tab, and never enters the page or its URL.

const STORAGE_NAME = "gramvec-api-key";

let key = withStorage((storage) => storage.getItem(STORAGE_NAME)) ?? "";

export const storedKey = () => key;

export function storeKey(newKey) {
  key = newKey;
  withStorage((storage) => storage.setItem(STORAGE_NAME, key));
}

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // Browsers that block cookies block storage too; the key then lasts until a reload.
  }
}
