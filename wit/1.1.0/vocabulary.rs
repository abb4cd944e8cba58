//! The numbers in a tree's nodes, shared by the host and the SDK.
//!
//! Compiled rules hold these numbers, so the tables only ever grow at their ends. Each type can
//! hold a number that its table lacks, as it must when an old rule meets a newer host.

use core::{fmt, ops};

macro_rules! table {
    (
        $(#[$doc:meta])*
        $table:ident($number:ty) { $($(#[$entry_doc:meta])* $entry:ident = $value:literal,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $table(pub $number);

        // The entries read, and match, like the variants of an enum.
        #[allow(non_upper_case_globals, missing_docs)]
        impl $table {
            $($(#[$entry_doc])* pub const $entry: Self = Self($value);)*

            /// Every known entry, in order.
            pub const ALL: &'static [Self] = &[$(Self::$entry),*];

            /// The entry's name, if this version knows the number.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some(stringify!($entry)),)*
                    _ => None,
                }
            }
        }

        impl fmt::Debug for $table {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(name),
                    None => write!(f, "{}({})", stringify!($table), self.0),
                }
            }
        }
    };
}

table! {
    /// What a node means, in terms that every language shares. `docs/trees.md` gives each one's
    /// children and value.
    Class(u8) {
        /// No shared meaning: see the kind.
        Other = 0,
        /// The root.
        File = 1,
        /// A Rust `mod` or a TypeScript namespace.
        Module = 2,
        /// A function, method, closure or lambda that has a body.
        Function = 3,
        /// A function with no body, or a function type.
        Signature = 4,
        /// One parameter of a function or signature.
        Parameter = 5,
        /// A class, struct, enum, union, interface, trait, `impl` or type alias.
        Definition = 6,
        /// A declared variable, constant, field or enum variant.
        Binding = 7,
        /// A decorator or a Rust attribute.
        Attribute = 8,
        /// A reference to one other module.
        Import = 9,
        /// One name that an import takes from its module.
        ImportedName = 10,
        /// An `export` that names no other module.
        Export = 11,
        /// A sequence of statements.
        Block = 12,
        /// A statement that has no class of its own.
        Statement = 13,
        /// An `if` with blocks or statements for arms.
        Branch = 14,
        /// A ternary, a match guard, or the `if` of a comprehension.
        Conditional = 15,
        /// A `switch` or `match`.
        Switch = 16,
        /// One arm of a switch.
        Case = 17,
        /// A loop, or the `for` of a comprehension.
        Loop = 18,
        /// A `try` statement.
        Try = 19,
        /// A `catch` or `except` clause.
        Catch = 20,
        /// A `with` statement.
        With = 21,
        /// A `throw` or `raise`.
        Throw = 22,
        /// A `return`.
        Return = 23,
        /// A `break` or `continue`.
        Jump = 24,
        /// Python's `assert`.
        Assert = 25,
        /// An implicit branch: `?.`, `||=`, a JavaScript default value, Rust's `?` or `let else`.
        Shortcut = 26,
        /// A call, `new`, or a tagged template.
        Call = 27,
        /// A Rust macro invocation.
        Macro = 28,
        /// `a.b`, `a[b]` or `a::b`.
        Member = 29,
        /// A name, `this`, `self` or `super`.
        Identifier = 30,
        /// An assignment, compound or plain.
        Assignment = 31,
        /// `&&`, `||`, `??`, `and` or `or`.
        Logical = 32,
        /// Any other infix operator.
        Binary = 33,
        /// A prefix or postfix operator.
        Unary = 34,
        /// `as`, `satisfies`, `<T>x` or `x!`.
        Cast = 35,
        /// An `await`.
        Await = 36,
        /// A `yield`.
        Yield = 37,
        /// `...x`, `*x`, `**x` or `..x`.
        Spread = 38,
        /// A string, or a template with nothing substituted.
        String = 39,
        /// A template literal or f-string with substitutions.
        Template = 40,
        /// A fixed part of a template, or text in JSX.
        Text = 41,
        /// A number.
        Number = 42,
        /// `true` or `false`.
        Boolean = 43,
        /// `null` or `None` (not Rust's).
        Null = 44,
        /// A regular expression literal.
        Regex = 45,
        /// An object, dictionary, table, mapping or struct literal.
        Object = 46,
        /// An array, list, tuple, set or sequence.
        Array = 47,
        /// An entry of an object, a keyword argument, or a JSX attribute.
        Pair = 48,
        /// A pattern that takes a value apart.
        Pattern = 49,
        /// A type expression.
        Type = 50,
        /// A JSX element or fragment.
        Element = 51,
    }
}

table! {
    /// A node's place in its parent. Several children may share one.
    Field(u16) {
        /// The root, and marks.
        None = 0,
        /// A member of a list: a statement, an element, an entry, a member of a class.
        Item = 1,
        /// The name, or the pattern, that the parent declares.
        Name = 2,
        Attribute = 3, Parameter = 4, TypeParameter = 5, TypeArgument = 6,
        /// The declared type, the return type, or the exceptions that a clause catches.
        Type = 7,
        /// What is extended or implemented; a bound.
        Base = 8,
        Body = 9, Callee = 10, Argument = 11, Object = 12, Property = 13, Key = 14, Value = 15,
        Left = 16, Right = 17, Condition = 18, Then = 19, Else = 20, Init = 21, Update = 22,
        Case = 23, Pattern = 24, Catch = 25, Finally = 26,
        /// What follows `from` in a `raise`.
        Cause = 27,
        /// The module that an import names.
        Source = 28,
        Label = 29,
    }
}

table! {
    /// The construct as its language names it. JavaScript and TypeScript follow ESTree; other languages
    /// use the same kind for the same construct and add their own.
    Kind(u16) {
        Unknown = 0,
        // ESTree.
        Program = 1, Identifier = 2, PrivateIdentifier = 3, Literal = 4, ThisExpression = 5,
        Super = 6, MetaProperty = 7, TemplateLiteral = 8, TemplateElement = 9,
        TaggedTemplateExpression = 10, ArrayExpression = 11, ObjectExpression = 12, Property = 13,
        SpreadElement = 14, MemberExpression = 15, CallExpression = 16, NewExpression = 17,
        ImportExpression = 18, UnaryExpression = 19, UpdateExpression = 20, BinaryExpression = 21,
        LogicalExpression = 22, ConditionalExpression = 23, AssignmentExpression = 24,
        SequenceExpression = 25, AwaitExpression = 26, YieldExpression = 27,
        FunctionDeclaration = 28, FunctionExpression = 29, ArrowFunctionExpression = 30,
        ClassDeclaration = 31, ClassExpression = 32, MethodDefinition = 33, PropertyDefinition = 34,
        AccessorProperty = 35, StaticBlock = 36, Decorator = 37, VariableDeclaration = 38,
        VariableDeclarator = 39, ObjectPattern = 40, ArrayPattern = 41, AssignmentPattern = 42,
        RestElement = 43, BlockStatement = 44, ExpressionStatement = 45, EmptyStatement = 46,
        IfStatement = 47, SwitchStatement = 48, SwitchCase = 49, ForStatement = 50,
        ForInStatement = 51, ForOfStatement = 52, WhileStatement = 53, DoWhileStatement = 54,
        BreakStatement = 55, ContinueStatement = 56, ReturnStatement = 57, ThrowStatement = 58,
        TryStatement = 59, CatchClause = 60, WithStatement = 61, LabeledStatement = 62,
        DebuggerStatement = 63, ImportDeclaration = 64, ImportSpecifier = 65,
        ImportDefaultSpecifier = 66, ImportNamespaceSpecifier = 67, ImportAttribute = 68,
        ExportNamedDeclaration = 69, ExportDefaultDeclaration = 70, ExportAllDeclaration = 71,
        ExportSpecifier = 72, JSXElement = 73, JSXFragment = 74, JSXAttribute = 75,
        JSXSpreadAttribute = 76, JSXSpreadChild = 77, JSXText = 78, JSXIdentifier = 79,
        JSXMemberExpression = 80,
        // TypeScript ESTree.
        TSAsExpression = 81, TSSatisfiesExpression = 82, TSTypeAssertion = 83,
        TSNonNullExpression = 84, TSInstantiationExpression = 85, TSInterfaceDeclaration = 86,
        TSTypeAliasDeclaration = 87, TSEnumDeclaration = 88, TSEnumMember = 89,
        TSModuleDeclaration = 90, TSDeclareFunction = 91, TSImportEqualsDeclaration = 92,
        TSExportAssignment = 93, TSNamespaceExportDeclaration = 94, TSPropertySignature = 95,
        TSMethodSignature = 96, TSIndexSignature = 97, TSCallSignatureDeclaration = 98,
        TSConstructSignatureDeclaration = 99, TSTypeParameter = 100, TSAnyKeyword = 101,
        TSBigIntKeyword = 102, TSBooleanKeyword = 103, TSIntrinsicKeyword = 104,
        TSNeverKeyword = 105, TSNullKeyword = 106, TSNumberKeyword = 107, TSObjectKeyword = 108,
        TSStringKeyword = 109, TSSymbolKeyword = 110, TSUndefinedKeyword = 111,
        TSUnknownKeyword = 112, TSVoidKeyword = 113, TSThisType = 114, TSTypeReference = 115,
        TSQualifiedName = 116, TSArrayType = 117, TSTupleType = 118, TSNamedTupleMember = 119,
        TSOptionalType = 120, TSRestType = 121, TSUnionType = 122, TSIntersectionType = 123,
        TSConditionalType = 124, TSInferType = 125, TSFunctionType = 126, TSConstructorType = 127,
        TSImportType = 128, TSIndexedAccessType = 129, TSLiteralType = 130, TSMappedType = 131,
        TSTemplateLiteralType = 132, TSTypeLiteral = 133, TSTypeOperator = 134,
        TSTypePredicate = 135, TSTypeQuery = 136,
        // Shared, with no ESTree name.
        Parameter = 137, ShortCircuit = 138, TupleExpression = 139, TypeParameter = 140,
        TypeAlias = 141, KeywordArgument = 142, MatchExpression = 143, MatchArm = 144, Guard = 145,
        ImportPath = 146, Wildcard = 147, OrPattern = 148, TuplePattern = 149, StructPattern = 150,
        NamedPattern = 151, RangeExpression = 152,
        // Rust.
        Closure = 153, Struct = 154, Enum = 155, Union = 156, Variant = 157, FieldDefinition = 158,
        Trait = 159, Impl = 160, Mod = 161, Use = 162, ExternCrate = 163, ExternBlock = 164,
        Const = 165, Static = 166, Let = 167, LetCondition = 168, Loop = 169, Path = 170,
        QualifiedSelf = 171, MethodCall = 172, StructExpression = 173, RepeatExpression = 174,
        Reference = 175, Cast = 176, Try = 177, Instantiation = 178, MacroCall = 179,
        MacroDefinition = 180, Token = 181, Attribute = 182, MetaList = 183, Lifetime = 184,
        WherePredicate = 185, TypeReference = 186, ReferenceType = 187, PointerType = 188,
        SliceType = 189, ArrayType = 190, TupleType = 191, FunctionType = 192, ImplTraitType = 193,
        DynTraitType = 194, NeverType = 195, InferredType = 196,
        // Python.
        Lambda = 197, Pass = 198, Delete = 199, Global = 200, Nonlocal = 201, Assert = 202,
        Import = 203, ImportFrom = 204, WithItem = 205, NamedExpression = 206, SetExpression = 207,
        Slice = 208, Ellipsis = 209, ListComprehension = 210, SetComprehension = 211,
        DictComprehension = 212, GeneratorExpression = 213, ComprehensionFor = 214,
        ComprehensionIf = 215,
        // YAML.
        Alias = 216,
        /// Text that the grammar could not read, around whatever it recognised there.
        Unread = 217,
        // Go, Java and C#.
        Package = 218, GoStatement = 219, DeferStatement = 220, SendStatement = 221,
        SelectStatement = 222, GotoStatement = 223, Fallthrough = 224, MapType = 225,
        ChannelType = 226, LockStatement = 227, MethodReference = 228,
        // Shell.
        Command = 229, Redirect = 230, Subshell = 231, Substitution = 232, Expansion = 233,
        // SQL.
        SqlStatement = 234,
    }
}

/// Up to 24 facts about a node.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Flags(pub u32);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// Test code. Set on every node within it.
    pub const TEST: Self = Self(1 << 0);
    /// The nearest function or async block around the node is async.
    pub const IN_ASYNC: Self = Self(1 << 1);
    /// Exported, plain `pub`, or a Python module's or class's name with no leading underscore.
    pub const EXPORTED: Self = Self(1 << 2);
    /// An async function, block, loop or `with`.
    pub const ASYNC: Self = Self(1 << 3);
    /// An unsafe block, function, trait, `impl`, extern block or attribute.
    pub const UNSAFE: Self = Self(1 << 4);
    /// An import or export of types alone; in Python, one under `if TYPE_CHECKING`.
    pub const TYPE_ONLY: Self = Self(1 << 5);
    /// A branch that continues a chain: `else if` or `elif`.
    pub const ELSE_IF: Self = Self(1 << 6);
    /// The case that takes whatever is left, or a `catch` that names no type.
    pub const DEFAULT: Self = Self(1 << 7);
    /// A function, class or loop written as an expression: a closure, a comprehension's `for`.
    pub const INLINE: Self = Self(1 << 8);
    /// A function that belongs to a class, object, trait or `impl`.
    pub const METHOD: Self = Self(1 << 9);
    /// A static member.
    pub const STATIC: Self = Self(1 << 10);
    /// A `const` or `readonly` binding.
    pub const CONSTANT: Self = Self(1 << 11);
    /// `a?.b`, `f?.()`, or a parameter or property marked `?`.
    pub const OPTIONAL: Self = Self(1 << 12);
    /// A parameter that takes the remaining arguments.
    pub const REST: Self = Self(1 << 13);
    /// The parameter that stands for `self`, `cls` or `this`.
    pub const RECEIVER: Self = Self(1 << 14);
    /// A member or key given by an expression in brackets.
    pub const COMPUTED: Self = Self(1 << 15);
    /// An identifier that declares a name in a scope.
    pub const DECLARES: Self = Self(1 << 16);
    /// A macro or attribute with tokens that are not expressions, statements or items.
    pub const OPAQUE: Self = Self(1 << 17);

    /// Every known flag, with its name.
    pub const NAMED: &'static [(Self, &'static str)] = &[
        (Self::TEST, "test"),
        (Self::IN_ASYNC, "in-async"),
        (Self::EXPORTED, "exported"),
        (Self::ASYNC, "async"),
        (Self::UNSAFE, "unsafe"),
        (Self::TYPE_ONLY, "type-only"),
        (Self::ELSE_IF, "else-if"),
        (Self::DEFAULT, "default"),
        (Self::INLINE, "inline"),
        (Self::METHOD, "method"),
        (Self::STATIC, "static"),
        (Self::CONSTANT, "constant"),
        (Self::OPTIONAL, "optional"),
        (Self::REST, "rest"),
        (Self::RECEIVER, "receiver"),
        (Self::COMPUTED, "computed"),
        (Self::DECLARES, "declares"),
        (Self::OPAQUE, "opaque"),
    ];

    /// Whether all of `other` is set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any of `other` is set.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Both sets of flags.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These flags if `condition` holds, else none.
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// The names of the known flags that are set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let set = Self::NAMED.iter().filter(move |(flag, _)| self.contains(*flag));
        set.map(|(_, name)| *name)
    }
}

impl ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}
