#include "base/keys.h"

#include <ctype.h>
#include <string.h>

static KeyTree empty_tree = {.items = {{.parent = -1, .is_list = true}}, .count = 1};
const KeyList NO_KEYS = {&empty_tree, 0};

typedef struct Parser {
    KeyTree *tree;
    const char *cursor;
    Error *error;
} Parser;

static char peek(Parser *parser) {
    while (isspace((unsigned char)*parser->cursor))
        parser->cursor++;
    return *parser->cursor;
}

static bool accept(Parser *parser, char wanted) {
    const bool found = peek(parser) == wanted;
    parser->cursor += found;
    return found;
}

static bool expected(Parser *parser, const char *what) {
    if (*parser->cursor)
        return FAIL(parser->error, "expected %s at '%.40s'", what, parser->cursor);
    return FAIL(parser->error, "expected %s at the end", what);
}

static bool parse_token(Parser *parser, const char *what, Text *token) {
    const char first = peek(parser);
    const char *start = parser->cursor;
    if (first == '"' || first == '\'') {
        const char *close = strchr(start + 1, first);
        if (!close)
            return FAIL(parser->error, "the quote in %.40s is not closed", start);
        *token = text_between(start + 1, close);
        parser->cursor = close + 1;
        return true;
    }
    parser->cursor += strcspn(start, "=,()\"' \t");
    *token = text_between(start, parser->cursor);
    return token->length || expected(parser, what);
}

static int compare_names(Text a, Text b) {
    const int order = memcmp(a.start, b.start, (size_t)MIN(a.length, b.length));
    return order ? order : a.length - b.length;
}

static bool parse_list(Parser *parser, int list, int depth);

static bool parse_item(Parser *parser, int list, int depth) {
    KeyTree *tree = parser->tree;
    if (tree->count == MAX_KEY_ITEMS)
        return FAIL(parser->error, "more than %d items", MAX_KEY_ITEMS - 1);
    const int index = tree->count++;
    KeyItem *item = &tree->items[index];
    *item = (KeyItem){.name = text_of(""), .parent = list};
    if (peek(parser) != '(' && !parse_token(parser, "a name", &item->name))
        return false;
    for (int i = list + 1; i < index && item->name.length; i++)
        if (tree->items[i].parent == list && compare_names(tree->items[i].name, item->name) == 0)
            return FAIL(parser->error, "'%.*s' is given twice", TEXT_ARGS(item->name));
    if (accept(parser, '='))
        return parse_token(parser, "a value", &item->value);
    item->is_list = true;
    if (!accept(parser, '('))
        return true;
    return parse_list(parser, index, depth + 1) && (accept(parser, ')') || expected(parser, "',' or ')'"));
}

static bool parse_list(Parser *parser, int list, int depth) {
    if (depth > MAX_KEY_DEPTH)
        return FAIL(parser->error, "lists are nested more than %d deep", MAX_KEY_DEPTH);
    while (peek(parser) && peek(parser) != ')') {
        if (!parse_item(parser, list, depth))
            return false;
        if (!accept(parser, ','))
            break;
    }
    return true;
}

bool keys_parse(KeyTree *tree, const char *text, Error *error) {
    Parser parser = {tree, text, error};
    tree->items[0] = (KeyItem){.name = text_of(""), .parent = -1, .is_list = true};
    tree->count = 1;
    return parse_list(&parser, 0, 0) && (!peek(&parser) || expected(&parser, "','"));
}

// lc0 calls an unnamed list "[0]", "[1]" and so on.
static Text sort_name(KeyList list) {
    return keys_name(list).length ? keys_name(list) : text_of("[");
}

int keys_children(KeyList list, KeyList *children, int capacity) {
    int count = 0;
    for (int i = list.index + 1; i < list.tree->count; i++) {
        if (list.tree->items[i].parent != list.index || !list.tree->items[i].is_list || count++ >= capacity)
            continue;
        const KeyList child = {list.tree, i};
        int slot = count - 1;
        for (; slot > 0 && compare_names(sort_name(children[slot - 1]), sort_name(child)) > 0; slot--)
            children[slot] = children[slot - 1];
        children[slot] = child;
    }
    return count;
}

bool keys_own_text(KeyList list, const char *key, Text *value) {
    KeyItem *items = list.tree->items;
    for (int i = list.index + 1; i < list.tree->count; i++) {
        if (items[i].parent == list.index && !items[i].is_list && text_is(items[i].name, key)) {
            items[i].was_read = true;
            *value = items[i].value;
            return true;
        }
    }
    return false;
}

bool keys_text(KeyList list, const char *key, Text *value) {
    for (; list.index >= 0; list = keys_parent(list))
        if (keys_own_text(list, key, value))
            return true;
    return false;
}

bool keys_integer(KeyList list, const char *key, int low, int high, int *value, Error *error) {
    Text text;
    int64_t number = 0;
    if (!keys_text(list, key, &text))
        return true;
    if (!text_to_integer(text, &number) || number < low || number > high)
        return FAIL(error, "%s must be a whole number from %d to %d, not '%.*s'", key, low, high,
                    TEXT_ARGS(text));
    *value = (int)number;
    return true;
}

bool keys_real(KeyList list, const char *key, double low, double high, double *value, Error *error) {
    Text text;
    double number = 0;
    if (!keys_text(list, key, &text))
        return true;
    if (!text_to_real(text, &number) || number < low || number > high)
        return FAIL(error, "%s must be a number from %g to %g, not '%.*s'", key, low, high, TEXT_ARGS(text));
    *value = number;
    return true;
}

bool keys_flag(KeyList list, const char *key, bool *value, Error *error) {
    Text text;
    if (!keys_text(list, key, &text))
        return true;
    if (!text_is(text, "true") && !text_is(text, "false"))
        return FAIL(error, "%s must be true or false, not '%.*s'", key, TEXT_ARGS(text));
    *value = text_is(text, "true");
    return true;
}

// Whether a list from `inner` up to, but not including, `outer` has a key of that name.
static bool is_shadowed(KeyList inner, int outer, Text name) {
    const KeyTree *tree = inner.tree;
    for (; inner.index != outer; inner = keys_parent(inner))
        for (const KeyItem *item = tree->items; item < tree->items + tree->count; item++)
            if (item->parent == inner.index && !item->is_list && compare_names(item->name, name) == 0)
                return true;
    return false;
}

// One kind of quote is always free for this, since the grammar lets no token hold both.
static void append_quoted(char *text, size_t size, char before, Text token) {
    const char quote = memchr(token.start, '\'', (size_t)token.length) ? '"' : '\'';
    text_append(text, size, "%c%c%.*s%c", before, quote, token.length, token.start, quote);
}

void keys_flatten(KeyList list, const char *except, char *text, size_t size) {
    const KeyTree *tree = list.tree;
    for (KeyList outer = list; outer.index >= 0; outer = keys_parent(outer)) {
        for (const KeyItem *item = tree->items; item < tree->items + tree->count; item++) {
            if (item->parent != outer.index || item->is_list || text_is(item->name, except) ||
                is_shadowed(list, outer.index, item->name))
                continue;
            append_quoted(text, size, ',', item->name);
            append_quoted(text, size, '=', item->value);
        }
    }
}

void keys_report_unread(const KeyTree *tree, const char *owner, Notifier notifier) {
    for (const KeyItem *item = tree->items; item < tree->items + tree->count; item++)
        if (!item->is_list && !item->was_read)
            notify(notifier, "WARNING: %s has no use for the key '%.*s'", owner, TEXT_ARGS(item->name));
}
