// Follows the names in a package's declarations, from its exports down, with the compiler's own API.

import { isAbsolute, relative } from 'node:path';
import { SyntaxKind } from 'typescript/ast';
import { API, SymbolFlags } from 'typescript/sync';

/** The field of each kind of node that names a type. */
const NAME_FIELDS = {
  [SyntaxKind.TypeReference]: 'typeName',
  [SyntaxKind.ExpressionWithTypeArguments]: 'expression',
  [SyntaxKind.ImportType]: 'qualifier',
  [SyntaxKind.TypeQuery]: 'exprName',
};

/** Each `{ entry, type, namedBy }` where an entry leads to a type under `root` that no entry exports. */
export function unexportedTypes(root, entries) {
  const api = new API({ cwd: root });
  try {
    const program = api.createProgram(entries, { skipLibCheck: true, types: [] });
    const { checker } = program.getProject();
    const exportsByEntry = entries.map((entry) => {
      const module = checker.getSymbolAtLocation(program.getSourceFile(entry));
      return { entry, symbols: exportsOf(checker, module) };
    });
    const exported = new Set(exportsByEntry.flatMap(({ symbols }) => symbols));

    const found = [];
    for (const { entry, symbols } of exportsByEntry) {
      // The loop also visits what is added to the set on the way.
      const reached = new Set(symbols);
      for (const symbol of reached) {
        for (const named of symbolsNamedBy(checker, symbol)) {
          if (reached.has(named) || !isDeclaredUnder(root, named)) continue;
          reached.add(named);
          if (!exported.has(named)) found.push({ entry, type: named.name, namedBy: symbol.name });
        }
      }
    }
    return found;
  } finally {
    api.close();
  }
}

/** With the members of a namespace, and with `B` where `type A = B` only gives it another name. */
function exportsOf(checker, module) {
  return checker.getExportsOfModule(module).flatMap((exported) => {
    const symbol = original(checker, exported);
    if (symbol.flags & SymbolFlags.Module) return exportsOf(checker, symbol);
    const renamed = declarationsOf(symbol).filter(isRenaming);
    return [symbol, ...renamed.map(({ type }) => symbolAt(checker, type.typeName))];
  });
}

function isRenaming({ kind, type }) {
  if (kind !== SyntaxKind.TypeAliasDeclaration) return false;
  return type.kind === SyntaxKind.TypeReference && !type.typeArguments;
}

function symbolsNamedBy(checker, symbol) {
  const named = [];
  const visit = (node) => {
    const field = NAME_FIELDS[node.kind];
    if (field && node[field]) named.push(symbolAt(checker, node[field]));
    node.forEachChild(visit);
  };
  for (const declaration of declarationsOf(symbol)) visit(declaration);
  return named.filter(({ flags }) => !(flags & SymbolFlags.TypeParameter));
}

function symbolAt(checker, name) {
  return original(checker, checker.getSymbolAtLocation(name));
}

function original(checker, symbol) {
  return symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

function declarationsOf(symbol) {
  return symbol.declarations.map((handle) => handle.resolve());
}

function isDeclaredUnder(root, symbol) {
  return declarationsOf(symbol).some((declaration) => {
    const path = relative(root, declaration.getSourceFile().fileName);
    return !path.startsWith('..') && !isAbsolute(path);
  });
}
