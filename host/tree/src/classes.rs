//! The class that each kind has unless its builder says otherwise.

use crate::{Class, Kind};

#[inline]
pub(crate) fn class_of(kind: Kind) -> Class {
    TABLE[usize::from(kind.0)]
}

const TABLE: [Class; Kind::ALL.len()] = {
    let mut table = [Class::Other; Kind::ALL.len()];
    let mut kind = 0;
    while kind < table.len() {
        table[kind] = classify(Kind(kind as u16));
        kind += 1;
    }
    table
};

#[rustfmt::skip]
const fn classify(kind: Kind) -> Class {
    use Kind as K;
    match kind {
        K::Program => Class::File,
        K::TSModuleDeclaration | K::Mod => Class::Module,
        K::FunctionDeclaration | K::FunctionExpression | K::ArrowFunctionExpression
        | K::MethodDefinition | K::Closure | K::Lambda => Class::Function,
        K::TSDeclareFunction | K::TSMethodSignature | K::TSCallSignatureDeclaration
        | K::TSConstructSignatureDeclaration | K::TSFunctionType | K::TSConstructorType
        | K::FunctionType => Class::Signature,
        K::Parameter => Class::Parameter,
        K::ClassDeclaration | K::ClassExpression | K::TSInterfaceDeclaration
        | K::TSTypeAliasDeclaration | K::TSEnumDeclaration | K::TypeAlias | K::Struct | K::Enum
        | K::Union | K::Trait | K::Impl => Class::Definition,
        K::VariableDeclarator | K::PropertyDefinition | K::AccessorProperty | K::TSEnumMember
        | K::TSPropertySignature | K::Variant | K::FieldDefinition | K::Const | K::Static
        | K::Let | K::LetCondition => Class::Binding,
        K::Decorator | K::Attribute => Class::Attribute,
        K::ImportDeclaration | K::ImportExpression | K::ExportAllDeclaration | K::TSImportType
        | K::TSImportEqualsDeclaration | K::ImportPath | K::ExternCrate
        | K::ImportFrom => Class::Import,
        K::ImportSpecifier | K::ImportDefaultSpecifier
        | K::ImportNamespaceSpecifier => Class::ImportedName,
        K::ExportNamedDeclaration | K::ExportDefaultDeclaration | K::TSExportAssignment
        | K::TSNamespaceExportDeclaration => Class::Export,
        K::BlockStatement | K::StaticBlock | K::Subshell => Class::Block,
        K::ExpressionStatement | K::EmptyStatement | K::VariableDeclaration | K::LabeledStatement
        | K::DebuggerStatement | K::Use | K::Import | K::Pass | K::Delete | K::Global
        | K::Nonlocal | K::Package | K::GoStatement | K::DeferStatement | K::SendStatement
        | K::LockStatement | K::SqlStatement => Class::Statement,
        K::IfStatement => Class::Branch,
        K::ConditionalExpression | K::Guard | K::ComprehensionIf => Class::Conditional,
        K::SwitchStatement | K::MatchExpression | K::SelectStatement => Class::Switch,
        K::SwitchCase | K::MatchArm => Class::Case,
        K::ForStatement | K::ForInStatement | K::ForOfStatement | K::WhileStatement
        | K::DoWhileStatement | K::Loop | K::ComprehensionFor => Class::Loop,
        K::TryStatement => Class::Try,
        K::CatchClause => Class::Catch,
        K::WithStatement => Class::With,
        K::ThrowStatement => Class::Throw,
        K::ReturnStatement => Class::Return,
        K::BreakStatement | K::ContinueStatement | K::GotoStatement
        | K::Fallthrough => Class::Jump,
        K::Assert => Class::Assert,
        K::ShortCircuit | K::Try => Class::Shortcut,
        K::CallExpression | K::NewExpression | K::TaggedTemplateExpression
        | K::MethodCall | K::Command => Class::Call,
        K::MacroCall => Class::Macro,
        K::MemberExpression | K::JSXMemberExpression | K::TSQualifiedName
        | K::Path | K::MethodReference => Class::Member,
        K::Identifier | K::PrivateIdentifier | K::JSXIdentifier | K::ThisExpression | K::Super
        | K::MetaProperty => Class::Identifier,
        K::AssignmentExpression | K::NamedExpression => Class::Assignment,
        K::LogicalExpression => Class::Logical,
        K::BinaryExpression => Class::Binary,
        K::UnaryExpression | K::UpdateExpression | K::Reference => Class::Unary,
        K::TSAsExpression | K::TSSatisfiesExpression | K::TSTypeAssertion
        | K::TSNonNullExpression | K::Cast => Class::Cast,
        K::AwaitExpression => Class::Await,
        K::YieldExpression => Class::Yield,
        K::SpreadElement | K::RestElement | K::JSXSpreadAttribute
        | K::JSXSpreadChild => Class::Spread,
        K::Literal => Class::String,
        K::TemplateLiteral => Class::Template,
        K::TemplateElement | K::JSXText => Class::Text,
        K::ObjectExpression | K::StructExpression => Class::Object,
        K::ArrayExpression | K::TupleExpression | K::SetExpression
        | K::RepeatExpression => Class::Array,
        K::Property | K::KeywordArgument | K::JSXAttribute | K::ImportAttribute => Class::Pair,
        K::ObjectPattern | K::ArrayPattern | K::AssignmentPattern | K::Wildcard | K::OrPattern
        | K::TuplePattern | K::StructPattern | K::NamedPattern => Class::Pattern,
        K::JSXElement | K::JSXFragment => Class::Element,
        K::TSAnyKeyword | K::TSBigIntKeyword | K::TSBooleanKeyword | K::TSIntrinsicKeyword
        | K::TSNeverKeyword | K::TSNullKeyword | K::TSNumberKeyword | K::TSObjectKeyword
        | K::TSStringKeyword | K::TSSymbolKeyword | K::TSUndefinedKeyword | K::TSUnknownKeyword
        | K::TSVoidKeyword | K::TSThisType | K::TSTypeReference | K::TSArrayType | K::TSTupleType
        | K::TSNamedTupleMember | K::TSOptionalType | K::TSRestType | K::TSUnionType
        | K::TSIntersectionType | K::TSConditionalType | K::TSInferType | K::TSIndexedAccessType
        | K::TSLiteralType | K::TSMappedType | K::TSTemplateLiteralType | K::TSTypeLiteral
        | K::TSTypeOperator | K::TSTypePredicate | K::TSTypeQuery | K::TypeReference
        | K::ReferenceType | K::PointerType | K::SliceType | K::ArrayType | K::TupleType
        | K::ImplTraitType | K::DynTraitType | K::NeverType | K::InferredType
        | K::QualifiedSelf | K::MapType | K::ChannelType => Class::Type,
        _ => Class::Other,
    }
}
