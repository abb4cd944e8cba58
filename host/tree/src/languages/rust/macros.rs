//! Macros and attributes, whose arguments syn leaves as tokens.
//!
//! Nothing is expanded. Arguments are read as expressions, or else as statements and items. Where
//! neither fits the whole, each piece between separators is tried alone, and what is left stays as
//! tokens, whose brackets are searched in the same way.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Block, Expr, Macro, MacroDelimiter, Meta, Pat, Token};

use super::Rs;
use crate::limits::MAX_MACRO_DEPTH;
use crate::{Class, Field, Flags, Kind, NodeId};

impl Rs<'_> {
    pub(super) fn macro_item(
        &mut self,
        field: Field,
        attributes: &[Attribute],
        call: &Macro,
        semi: Option<&Token![;]>,
    ) -> NodeId {
        self.part(Kind::MacroCall, field, attributes, |rs| {
            let callee = rs.path(Field::Callee, None, &call.path);
            rs.name_after(callee);
            rs.token(call.delimiter.span().join());
            rs.optional_token(semi.map(|semi| semi.span));
            let takes_pattern = rs.text_of(callee).is_some_and(|name| name.ends_with("matches"));
            rs.counting_tokens(|rs| {
                if !(takes_pattern && rs.pattern_arguments(&call.tokens)) {
                    rs.arguments(&call.tokens, matches!(call.delimiter, MacroDelimiter::Brace(_)));
                }
            });
        })
    }

    pub(super) fn macro_definition(
        &mut self,
        field: Field,
        attributes: &[Attribute],
        name: &Ident,
        rules: &Macro,
    ) -> NodeId {
        self.part(Kind::MacroDefinition, field, attributes, |rs| {
            rs.optional_token(rules.path.segments.first().map(|keyword| keyword.ident.span()));
            rs.name(name, true);
            rs.token(rules.delimiter.span().join());
            rs.counting_tokens(|rs| rs.tokens(with_plain_bodies(rules.tokens.clone())));
        })
    }

    /// Syntax that syn accepts but has no tree for.
    pub(super) fn verbatim(&mut self, field: Field, syntax: &impl ToTokens) -> NodeId {
        self.part(Kind::Unknown, field, &[], |rs| {
            rs.counting_tokens(|rs| rs.tokens(syntax.to_token_stream()))
        })
    }

    /// Appends attributes to the current node, which they may make test code.
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &[Attribute]) {
        if !attributes.is_empty() {
            self.some_attributes(attributes);
        }
    }

    fn some_attributes(&mut self, attributes: &[Attribute]) {
        let first = self.parts.nodes.len() as NodeId;
        let mut is_test = false;
        for attribute in attributes {
            let id = self.part(Kind::Attribute, Field::Attribute, &[], |rs| {
                rs.between(attribute.pound_token.span, attribute.bracket_token.span.join());
                let inner = match &attribute.meta {
                    Meta::List(list) if list.path.is_ident("unsafe") => {
                        rs.try_parse(&list.tokens, |input| input.parse::<Meta>())
                    }
                    _ => None,
                };
                rs.flag(Flags::UNSAFE.when(inner.is_some()));
                rs.noting_tokens(|rs| {
                    let value = rs.meta(Field::Value, inner.as_ref().unwrap_or(&attribute.meta));
                    rs.name_attribute_after(value);
                });
            });
            is_test |= self.marks_test(id);
        }
        if is_test {
            (first..self.parts.nodes.len() as NodeId)
                .for_each(|id| self.flag_node(id, Flags::TEST));
            self.enter_test_code();
        }
    }

    fn marks_test(&self, attribute: NodeId) -> bool {
        match self.text_of(attribute).unwrap_or_default() {
            "cfg" => {
                self.meta_arguments(attribute + 1).any(|condition| self.implies_test(condition))
            }
            "test" | "bench" | "rstest" | "test_case" | "proptest" | "quickcheck" => true,
            name => name.ends_with("_test"),
        }
    }

    fn implies_test(&self, condition: NodeId) -> bool {
        let mut parts = self.meta_arguments(condition).peekable();
        match self.text_of(condition) {
            Some("test" | "doctest") => self.get(condition).class() == Class::Identifier,
            Some("all") => parts.any(|part| self.implies_test(part)),
            Some("any") => parts.peek().is_some() && parts.all(|part| self.implies_test(part)),
            _ => false,
        }
    }

    fn meta_arguments(&self, list: NodeId) -> impl Iterator<Item = NodeId> {
        let is_argument = move |&id: &NodeId| {
            self.get(id).parent == list && self.get(id).field() == Field::Argument
        };
        (list + 1..self.get(list).end).filter(is_argument)
    }

    fn meta(&mut self, field: Field, meta: &Meta) -> NodeId {
        match meta {
            Meta::Path(path) => self.path(field, None, path),
            Meta::NameValue(pair) => self.part(Kind::KeywordArgument, field, &[], |rs| {
                let key = rs.path(Field::Key, None, &pair.path);
                rs.name_after(key);
                rs.expression(Field::Value, &pair.value);
            }),
            Meta::List(list) => self.part(Kind::MetaList, field, &[], |rs| {
                let callee = rs.path(Field::Callee, None, &list.path);
                rs.name_after(callee);
                rs.token(list.delimiter.span().join());
                rs.language.macro_depth += 1;
                for piece in pieces(list.tokens.clone()) {
                    match rs
                        .try_parse(&piece.iter().cloned().collect(), |input| input.parse::<Meta>())
                    {
                        Some(meta) => _ = rs.meta(Field::Argument, &meta),
                        None => rs.piece(&piece),
                    }
                }
                rs.language.macro_depth -= 1;
            }),
        }
    }

    /// Like [`Self::noting_tokens`], and counts the node if it is opaque.
    fn counting_tokens(&mut self, read: impl FnOnce(&mut Self)) {
        self.noting_tokens(read);
        self.parts.opaque_macros += u32::from(self.get(self.current()).has(Flags::OPAQUE));
    }

    /// Flags the current node if `read` leaves tokens in it.
    fn noting_tokens(&mut self, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.language.left_tokens);
        self.language.macro_depth += 1;
        read(self);
        self.language.macro_depth -= 1;
        let left_tokens = std::mem::replace(&mut self.language.left_tokens, outer);
        self.flag(Flags::OPAQUE.when(left_tokens));
    }

    fn try_parse<T>(
        &self,
        tokens: &TokenStream,
        parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
    ) -> Option<T> {
        if self.language.macro_depth > MAX_MACRO_DEPTH {
            return None;
        }
        self.language.stack.run_again(|| parser.parse2(tokens.clone()).ok())
    }

    /// `matches!(value, pattern if guard)`, and any message after it.
    fn pattern_arguments(&mut self, tokens: &TokenStream) -> bool {
        let parsed = self.try_parse(tokens, |input| {
            let value: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?;
            if guard.is_none() {
                input.parse::<Option<Token![,]>>()?;
            }
            Ok((value, pattern, expressions(input, false)?))
        });
        let Some((value, pattern, rest)) = parsed else { return false };
        self.argument(&value);
        self.pattern(Field::Argument, &pattern);
        rest.iter().for_each(|argument| self.argument(argument));
        true
    }

    fn arguments(&mut self, tokens: &TokenStream, in_braces: bool) {
        if tokens.is_empty() {
            return;
        }
        if let Some(arguments) = self.try_parse(tokens, |input| expressions(input, !in_braces)) {
            arguments.iter().for_each(|argument| self.argument(argument));
        } else if let Some(statements) = self.try_parse(tokens, Block::parse_within) {
            statements.iter().for_each(|statement| self.statement(Field::Argument, statement));
        } else {
            pieces(tokens.clone()).iter().for_each(|piece| self.piece(piece));
        }
    }

    fn argument(&mut self, argument: &Expr) {
        if let Expr::Assign(pair) = argument
            && let Expr::Path(left) = &*pair.left
            && let Some(key) = left.path.get_ident()
        {
            self.keyword_argument(Field::Argument, key, |rs| {
                _ = rs.expression(Field::Value, &pair.right)
            });
        } else {
            self.expression(Field::Argument, argument);
        }
    }

    /// An expression, perhaps after tokens that end in `=` or `:`, or after a sigil as in `%value`.
    fn piece(&mut self, piece: &[TokenTree]) {
        let is = |index: usize, marks: &str| matches!(piece.get(index), Some(TokenTree::Punct(mark)) if marks.contains(mark.as_char()));
        let after = |mark: &str| {
            (0..piece.len())
                .find(|&index| {
                    is(index, mark) && !is(index + 1, mark) && !is(index.wrapping_sub(1), "=:!<>")
                })
                .map(|index| index + 1)
        };
        for start in [Some(0), after("="), after(":")].into_iter().flatten() {
            let start = start + usize::from(is(start, "%?"));
            if let Some(value) = self
                .try_parse(&piece[start..].iter().cloned().collect(), |input| input.parse::<Expr>())
            {
                self.tokens(piece[..start].iter().cloned());
                return self.argument(&value);
            }
        }
        self.tokens(piece.iter().cloned());
    }

    /// Whatever is in it or around it, `unsafe { … }` is a block.
    fn unsafe_block(&mut self, keyword: &TokenTree, block: &Group) {
        self.part(Kind::BlockStatement, Field::Argument, &[], |rs| {
            rs.flag(Flags::UNSAFE);
            rs.between(keyword.span(), block.span());
            rs.language.macro_depth += 1;
            rs.arguments(&block.stream(), true);
            rs.language.macro_depth -= 1;
        });
    }

    fn tokens(&mut self, tokens: impl IntoIterator<Item = TokenTree>) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            self.language.left_tokens = true;
            let is_block = |next: &TokenTree| matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            let is_unsafe = matches!(&token, TokenTree::Ident(word) if word == "unsafe")
                && self.language.macro_depth <= MAX_MACRO_DEPTH;
            if let Some(TokenTree::Group(block)) =
                tokens.next_if(|next| is_unsafe && is_block(next))
            {
                self.unsafe_block(&token, &block);
                continue;
            }
            match token {
                TokenTree::Literal(literal) => self.lit(Field::Argument, &syn::Lit::new(literal)),
                TokenTree::Group(group) => self.part(Kind::Token, Field::Argument, &[], |rs| {
                    rs.token(group.span());
                    rs.language.macro_depth += 1;
                    if rs.language.macro_depth > MAX_MACRO_DEPTH {
                        rs.tokens(group.stream());
                    } else {
                        rs.arguments(&group.stream(), group.delimiter() == Delimiter::Brace);
                    }
                    rs.language.macro_depth -= 1;
                }),
                other => self.word(Kind::Token, Field::Argument, other.span()),
            };
        }
    }
}

/// The rules of a macro, with each `$name` in a body as `name`, so that most bodies read as code.
fn with_plain_bodies(rules: TokenStream) -> Vec<TokenTree> {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in rules {
        let is_body =
            matches!(tokens.last(), Some(TokenTree::Punct(mark)) if mark.as_char() == '>');
        tokens.push(if is_body { without_dollars(token, 0) } else { token });
    }
    tokens
}

fn without_dollars(token: TokenTree, depth: u32) -> TokenTree {
    let group = match token {
        TokenTree::Group(group) if depth < MAX_MACRO_DEPTH => group,
        other => return other,
    };
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in group.stream() {
        if matches!(token, TokenTree::Ident(_)) {
            tokens.pop_if(|last| matches!(last, TokenTree::Punct(mark) if mark.as_char() == '$'));
        }
        tokens.push(without_dollars(token, depth + 1));
    }
    let mut plain = Group::new(group.delimiter(), tokens.into_iter().collect());
    plain.set_span(group.span());
    plain.into()
}

/// Expressions between commas, or semicolons too as in `vec![0; n]`.
fn expressions(input: ParseStream<'_>, semicolons: bool) -> syn::Result<Vec<Expr>> {
    let mut list = Vec::new();
    while !input.is_empty() {
        list.push(input.parse()?);
        if semicolons && input.peek(Token![;]) {
            input.parse::<Token![;]>()?;
        } else if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(list)
}

/// The tokens between `,`, `;` and `=>`.
fn pieces(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut pieces, mut piece) = (Vec::new(), Vec::new());
    for token in tokens {
        let ends_arrow = |last: &mut TokenTree| matches!(last, TokenTree::Punct(mark) if mark.as_char() == '=' && mark.spacing() == Spacing::Joint);
        match &token {
            TokenTree::Punct(mark)
                if matches!(mark.as_char(), ',' | ';')
                    || (mark.as_char() == '>' && piece.pop_if(ends_arrow).is_some()) =>
            {
                pieces.push(std::mem::take(&mut piece));
            }
            _ => piece.push(token),
        }
    }
    pieces.push(piece);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
