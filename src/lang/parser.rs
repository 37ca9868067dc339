//! Tokens to a syntax tree, by precedence climbing over Python's grammar.

use super::ast::{
    BinaryOp, Binding, Call, Clause, Collection, CompareOp, Comprehension, LogicOp, Pattern, Stance, UnaryOp,
    level,
};
use super::lexer::{Token, tokenize};
use super::{Expr, Kind, Mistake, Span, Value, limits};

type Parsed<T = Expr> = Result<T, Mistake>;

pub fn parse(text: &str) -> Parsed {
    Parser { text, tokens: tokenize(text, 0)?, at: 0, depth: 0, brackets: 0, height: 0 }.whole()
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    at: usize,
    depth: usize,
    brackets: usize,
    /// The tallest tree finished inside the operand being parsed.
    height: usize,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Parsed {
        let expr = self.expression()?;
        match self.peek() {
            Token::End => Ok(expr),
            _ => Err(self.unexpected("an operator")),
        }
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    fn sees(&self, symbol: &str) -> bool {
        *self.peek() == Token::Symbol(symbol)
    }

    fn sees_next(&self, symbol: &str) -> bool {
        self.tokens.get(self.at + 1).is_some_and(|(token, _)| *token == Token::Symbol(symbol))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let seen = self.sees(symbol);
        self.at += usize::from(seen);
        seen
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn name(&mut self) -> Parsed<(String, Span)> {
        let (Token::Name(name), span) = self.tokens[self.at] else { return Err(self.unexpected("a name")) };
        self.at += 1;
        Ok((name.to_string(), span))
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        let found = match self.peek() {
            Token::End => "the end".to_string(),
            Token::Literal(value) => format!("`{}`", value.abridged(30)),
            Token::Template(..) => "an f-string".to_string(),
            Token::Name(text) | Token::Symbol(text) => format!("`{text}`"),
        };
        Mistake::new(self.span(), format!("expected {expected}, found {found}"))
            .help(self.sees("=").then(|| "compare with `==`, or with `~=` for floats".to_string()))
    }

    fn too_deep(&self, what: &str, limit: usize) -> Mistake {
        Mistake::new(self.span(), format!("the expression is nested too deeply: the limit is {limit} {what}"))
    }

    /// A node that runs from `start` to the last token taken.
    fn node(&mut self, start: Span, kind: Kind) -> Parsed {
        self.height += 1;
        if self.height > limits::HEIGHT {
            return Err(self.too_deep("operations", limits::HEIGHT));
        }
        Ok(Expr { kind, span: start.to(self.tokens[self.at - 1].1) })
    }

    fn expression(&mut self) -> Parsed {
        self.above(level::IF)
    }

    /// An expression whose operators all bind at least as tightly as `lowest`.
    fn above(&mut self, lowest: u8) -> Parsed {
        self.depth += 1;
        if self.depth > limits::HEIGHT {
            return Err(self.too_deep("operations", limits::HEIGHT));
        }
        let siblings = std::mem::take(&mut self.height);
        let start = self.span();
        let mut left = self.prefixed(lowest)?;
        loop {
            let kind = if lowest <= level::IF && self.eat("if") {
                let condition = self.above(level::OR)?;
                self.expect("else")?;
                Kind::If(Box::new([left, condition, self.expression()?]))
            } else if lowest <= level::OR && self.eat("or") {
                Kind::Logic(LogicOp::Or, Box::new([left, self.above(level::AND)?]))
            } else if lowest <= level::AND && self.eat("and") {
                Kind::Logic(LogicOp::And, Box::new([left, self.above(level::NOT)?]))
            } else if lowest <= level::COMPARE && self.sees_comparison().is_some() {
                Kind::Compare(Box::new(left), self.comparisons()?, Stance::Neutral)
            } else if let Some(&(op, ..)) =
                BinaryOp::TABLE.iter().find(|op| op.2 >= lowest && self.sees(op.1))
            {
                self.at += 1;
                let right = self.above(if op == BinaryOp::Pow { level::SIGN } else { op.level() + 1 })?;
                Kind::Binary(op, Box::new([left, right]))
            } else {
                break;
            };
            left = self.node(start, kind)?;
        }
        self.depth -= 1;
        self.height = self.height.max(siblings);
        Ok(left)
    }

    fn sees_comparison(&self) -> Option<CompareOp> {
        let sees = |symbol: &str| match symbol.split_once(' ') {
            Some((first, second)) => self.sees(first) && self.sees_next(second),
            None => self.sees(symbol),
        };
        CompareOp::TABLE.iter().rfind(|(_, symbol)| sees(symbol)).map(|(op, _)| *op)
    }

    fn comparisons(&mut self) -> Parsed<Vec<(CompareOp, Expr)>> {
        let mut chain = Vec::new();
        while let Some(op) = self.sees_comparison() {
            self.at += op.symbol().split(' ').count();
            chain.push((op, self.above(level::COMPARE + 1)?));
        }
        Ok(chain)
    }

    fn prefixed(&mut self, lowest: u8) -> Parsed {
        let start = self.span();
        let (op, operand_level) = match self.peek() {
            Token::Symbol("not") if lowest <= level::NOT => (UnaryOp::Not, level::NOT),
            Token::Symbol("-") => (UnaryOp::Minus, level::SIGN),
            Token::Symbol("+") => (UnaryOp::Plus, level::SIGN),
            Token::Symbol("~") => (UnaryOp::Invert, level::SIGN),
            _ => return self.postfixed(),
        };
        self.at += 1;
        let operand = self.above(operand_level)?;
        self.node(start, Kind::Unary(op, Box::new(operand)))
    }

    fn postfixed(&mut self) -> Parsed {
        let start = self.span();
        let mut subject = self.atom()?;
        loop {
            let kind = if self.eat(".") {
                let (name, span) = self.name()?;
                if self.sees("(") {
                    self.call(name, span, Some(subject))?
                } else {
                    Kind::Field(Box::new(subject), name)
                }
            } else if self.sees("[") {
                self.bracketed("]", |parser| parser.subscript(subject))?
            } else if self.sees("(") && !matches!(subject.kind, Kind::Literal(_) | Kind::Binary(..)) {
                self.call(super::lambda::INVOKE.into(), self.span(), Some(subject))?
            } else {
                return Ok(subject);
            };
            subject = self.node(start, kind)?;
        }
    }

    fn bracketed<T>(&mut self, close: &str, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.brackets += 1;
        if self.brackets > limits::NESTING {
            return Err(self.too_deep("brackets", limits::NESTING));
        }
        let open = self.span();
        self.at += 1;
        let content = inside(self)?;
        if *self.peek() == Token::End {
            return Err(Mistake::new(open, format!("this bracket has no closing `{close}`")));
        }
        self.expect(close)?;
        self.brackets -= 1;
        Ok(content)
    }

    fn subscript(&mut self, subject: Expr) -> Parsed<Kind> {
        let first = self.axis()?;
        match first.kind {
            Kind::Ellipsis => {}
            _ if self.sees(",") => {}
            Kind::Range(parts) => {
                let [start, stop, step] = *parts;
                return Ok(Kind::Slice(Box::new([subject, start, stop, step])));
            }
            _ => return Ok(Kind::Index(Box::new([subject, first]))),
        }
        let mut parts = vec![subject, first];
        self.after_commas("]", |parser| parser.axis().map(|axis| parts.push(axis)))?;
        Ok(Kind::Pick(parts))
    }

    fn axis(&mut self) -> Parsed {
        let start = self.span();
        if self.eat("...") {
            return self.node(start, Kind::Ellipsis);
        }
        let first = if self.sees(":") { self.slice_part()? } else { self.expression()? };
        if !self.eat(":") {
            return Ok(first);
        }
        let stop = self.slice_part()?;
        self.eat(":");
        let range = Kind::Range(Box::new([first, stop, self.slice_part()?]));
        self.node(start, range)
    }

    /// `f"a{x:.2f}"` is `"a{:.2f}".format(x)`.
    fn template(&mut self, template: String, fields: &[Span]) -> Parsed<Kind> {
        let span = self.span();
        if self.brackets >= limits::NESTING {
            return Err(self.too_deep("brackets", limits::NESTING));
        }
        let mut args = vec![Expr { kind: Kind::Literal(template.into()), span }];
        for field in fields {
            let text = &self.text[..span.start + field.end];
            let tokens = tokenize(text, span.start + field.start)?;
            let mut inner = Parser { text, tokens, at: 0, brackets: self.brackets + 1, ..*self };
            args.push(inner.whole()?);
            self.height = inner.height;
        }
        self.at += 1;
        Ok(Kind::Call(Box::new(Call { is_method: true, ..Call::new("format", span, args) })))
    }

    fn slice_part(&mut self) -> Parsed {
        if self.sees(":") || self.sees("]") || self.sees(",") {
            return Ok(Expr { kind: Kind::Literal(Value::None), span: self.span() });
        }
        self.expression()
    }

    fn atom(&mut self) -> Parsed {
        let start = self.span();
        let kind = match self.peek().clone() {
            Token::Literal(mut value) => {
                self.at += 1;
                // Texts side by side are one text.
                while let (Value::Text(own), Token::Literal(Value::Text(next))) = (&value, self.peek()) {
                    value = format!("{own}{next}").into();
                    self.at += 1;
                }
                Kind::Literal(value)
            }
            Token::Template(template, fields) => self.template(template, &fields)?,
            Token::Name(_) => match self.name()? {
                (name, span) if self.sees("(") => self.call(name, span, None)?,
                (name, _) => Kind::Name(name, Binding::Unbound),
            },
            Token::Symbol("(") => match self.bracketed(")", |p| p.sequence(")", Collection::Generator))? {
                // `(x)` is `x`; only `(x,)` is a list.
                Kind::List(mut items)
                    if items.len() == 1 && self.tokens[self.at - 2].0 != Token::Symbol(",") =>
                {
                    return Ok(items.remove(0));
                }
                kind => kind,
            },
            Token::Symbol("[") => self.bracketed("]", |parser| parser.sequence("]", Collection::List))?,
            Token::Symbol("{") => self.bracketed("}", Self::braces)?,
            Token::Symbol("lambda") => {
                self.at += 1;
                let mut names = Vec::new();
                if !self.sees(":") {
                    names.push(self.name()?.0);
                    self.after_commas(":", |parser| parser.name().map(|(name, _)| names.push(name)))?;
                }
                self.expect(":")?;
                Kind::Lambda(names, Box::new(self.expression()?))
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.node(start, kind)
    }

    fn item(&mut self) -> Parsed {
        self.starred("*", Kind::Star)?.map_or_else(|| self.expression(), Ok)
    }

    /// `*items` or `**fields`, if `stars` come next.
    fn starred(&mut self, stars: &str, kind: fn(Box<Expr>) -> Kind) -> Parsed<Option<Expr>> {
        let start = self.span();
        if !self.eat(stars) {
            return Ok(None);
        }
        let operand = self.above(level::COMPARE + 1)?;
        self.node(start, kind(Box::new(operand))).map(Some)
    }

    /// Runs `each` for what follows every comma, up to `close`.
    fn after_commas(&mut self, close: &str, mut each: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while self.eat(",") && !self.sees(close) {
            each(self)?;
        }
        if self.sees(close) || *self.peek() == Token::End {
            return Ok(());
        }
        Err(self.unexpected(&format!("an operator, `,` or `{close}`")))
    }

    fn sequence(&mut self, close: &str, collection: Collection) -> Parsed<Kind> {
        if self.sees(close) {
            return Ok(Kind::List(Vec::new()));
        }
        let first = self.item()?;
        if self.sees("for") {
            return self.comprehension(first, collection);
        }
        self.more_items(first, close).map(Kind::List)
    }

    fn more_items(&mut self, first: Expr, close: &str) -> Parsed<Vec<Expr>> {
        let mut items = vec![first];
        self.after_commas(close, |parser| parser.item().map(|item| items.push(item)))?;
        Ok(items)
    }

    fn braces(&mut self) -> Parsed<Kind> {
        if self.sees("}") {
            return Ok(Kind::Record(Vec::new()));
        }
        if self.sees("**") {
            let first = self.field()?;
            return self.more_fields(first.into());
        }
        let first = self.item()?;
        if self.sees("for") {
            return self.comprehension(first, Collection::Set);
        }
        if !self.eat(":") {
            return self.more_items(first, "}").map(Kind::Set);
        }
        let start = first.span;
        let parts = vec![first, self.expression()?];
        if self.sees("for") {
            let pair = self.node(start, Kind::List(parts))?;
            return self.comprehension(pair, Collection::Record);
        }
        self.more_fields(parts)
    }

    fn more_fields(&mut self, mut parts: Vec<Expr>) -> Parsed<Kind> {
        self.after_commas("}", |parser| parser.field().map(|field| parts.extend(field)))?;
        Ok(Kind::Record(parts))
    }

    fn field(&mut self) -> Parsed<[Expr; 2]> {
        if let Some(spread) = self.starred("**", Kind::Spread)? {
            let span = spread.span;
            return Ok([spread, Expr { kind: Kind::Literal(Value::None), span }]);
        }
        let key = self.expression()?;
        self.expect(":")?;
        Ok([key, self.expression()?])
    }

    fn comprehension(&mut self, element: Expr, collection: Collection) -> Parsed<Kind> {
        let mut clauses = Vec::new();
        while clauses.len() < limits::NESTING {
            if self.eat("for") {
                let pattern = self.patterns()?;
                self.expect("in")?;
                clauses.push(Clause::For(pattern, self.above(level::OR)?));
            } else if self.eat("if") {
                clauses.push(Clause::If(self.above(level::OR)?));
            } else {
                // Each clause is one more level of recursion when the comprehension runs.
                self.height += clauses.len();
                return Ok(Kind::Comprehension(Box::new(Comprehension { collection, element, clauses })));
            }
        }
        Err(self.too_deep("clauses", limits::NESTING))
    }

    fn patterns(&mut self) -> Parsed<Pattern> {
        let mut items = Vec::new();
        loop {
            let item = match self.peek() {
                Token::Symbol("(") => self.bracketed(")", Self::patterns)?,
                Token::Symbol("[") => self.bracketed("]", Self::patterns)?,
                _ => Pattern::Name(self.name()?.0),
            };
            let more = self.eat(",");
            if items.is_empty() && !more {
                return Ok(item);
            }
            items.push(item);
            if !more || ["in", ")", "]"].iter().any(|end| self.sees(end)) {
                return Ok(Pattern::Items(items));
            }
        }
    }

    fn call(&mut self, name: String, name_span: Span, receiver: Option<Expr>) -> Parsed<Kind> {
        let (is_method, args) = (receiver.is_some(), receiver.into_iter().collect());
        let mut call = Call { is_method, ..Call::new(name, name_span, args) };
        self.bracketed(")", |parser| {
            if !parser.sees(")") {
                parser.argument(&mut call)?;
            }
            parser.after_commas(")", |parser| parser.argument(&mut call))
        })?;
        Ok(Kind::Call(Box::new(call)))
    }

    fn argument(&mut self, call: &mut Call) -> Parsed<()> {
        let start = self.span();
        if matches!(self.peek(), Token::Name(_)) && self.sees_next("=") {
            let (keyword, span) = self.name()?;
            if call.keywords.iter().any(|(earlier, _)| *earlier == keyword) {
                return Err(Mistake::new(span, format!("`{keyword}` is given twice")));
            }
            self.at += 1;
            call.keywords.push((keyword, span));
            call.args.push(self.expression()?);
            return Ok(());
        }
        if let Some(spread) = self.starred("**", Kind::Spread)? {
            call.keywords.push((String::new(), spread.span));
            call.args.push(spread);
            return Ok(());
        }
        let mut argument = self.item()?;
        if self.sees("for") {
            let kind = self.comprehension(argument, Collection::Generator)?;
            argument = self.node(start, kind)?;
        }
        if !call.keywords.is_empty() {
            return Err(Mistake::new(
                argument.span,
                "a positional argument cannot follow a keyword argument",
            ));
        }
        call.args.push(argument);
        Ok(())
    }
}
