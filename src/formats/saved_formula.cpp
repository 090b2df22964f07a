#include "formats/saved_formula.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "filldown/cells.hpp"
#include "filldown/engine.hpp"
#include "workbook/typed_formula.hpp"

namespace filldown::formats {
namespace {

/// The functions that came after Excel 2007: [MS-XLSX] 2.2.2, "future-function-list". The
/// list belongs to the file format and not to the registry, which lacks some of them.
constexpr std::string_view newer_functions =
    " ACOT ACOTH AGGREGATE ANCHORARRAY ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST"
    " BINOM.DIST.RANGE BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL BYROW CEILING.MATH"
    " CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV CHISQ.INV.RT CHISQ.TEST CHOOSECOLS"
    " CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH COVARIANCE.P COVARIANCE.S CSC"
    " CSCH DAYS DECIMAL DROP ENCODEURL ERF.PRECISE ERFC.PRECISE EXPAND EXPON.DIST F.DIST F.DIST.RT"
    " F.INV F.INV.RT F.TEST FILTER FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS"
    " FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT FORECAST.LINEAR FORMULATEXT"
    " GAMMA GAMMA.DIST GAMMA.INV GAMMALN.PRECISE GAUSS GROUPBY HSTACK HYPGEOM.DIST IFNA IFS IMAGE"
    " IMCOSH IMCOT IMCSC IMCSCH IMSEC IMSECH IMSINH IMTAN ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET"
    " LOGNORM.DIST LOGNORM.INV MAKEARRAY MAP MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST"
    " NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC"
    " PERCENTOF PERCENTRANK.EXC PERCENTRANK.INC PERMUTATIONA PHI PIVOTBY POISSON.DIST QUARTILE.EXC"
    " QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ REDUCE REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SCAN"
    " SEC SECH SEQUENCE SHEET SHEETS SINGLE SKEW.P SORT SORTBY STDEV.P STDEV.S SWITCH T.DIST"
    " T.DIST.2T T.DIST.RT T.INV T.INV.2T T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL"
    " TOROW TRIMRANGE UNICHAR UNICODE UNIQUE VALUETOTEXT VAR.P VAR.S VSTACK WEBSERVICE WEIBULL.DIST"
    " WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR Z.TEST ";

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

std::string_view function_prefix(const std::string& name) {
  if (name == "FILTER" || name == "SORT") return "_xlfn._xlws.";
  return newer_functions.find(' ' + name + ' ') != std::string_view::npos ? "_xlfn." : "";
}

bool is_function(const std::string& name) {
  static const std::vector<FunctionInfo> functions = list_functions();
  return std::ranges::binary_search(functions, name, {}, &FunctionInfo::name);
}

/// The word of a token that may name a variable, in upper case. Empty if it cannot.
std::string variable_in(const Token& token) {
  if (const auto* call = std::get_if<Call>(&token.item)) return upper_case(call->name);
  const auto* name = std::get_if<Name>(&token.item);
  return name && name->sheet == Reference::own_sheet ? upper_case(name->name) : "";
}

/// The end of the reference, name or call that starts at `at`.
std::size_t end_of_operand(std::string_view text, std::size_t at) {
  int brackets = 0;
  int parentheses = 0;
  for (at = std::min(text.find_first_not_of(' ', at), text.size()); at < text.size(); ++at) {
    const char c = text[at];
    if (brackets > 0 && c == '\'') {
      ++at;
    } else if (c == '[' || brackets > 0) {
      brackets += int{c == '['} - int{c == ']'};
    } else if (c == '"' || c == '\'') {
      at = std::min(text.find(c, at + 1), text.size());
    } else if (c == '(' || c == '{' || parentheses > 0) {
      parentheses += int{c == '(' || c == '{'} - int{c == ')' || c == '}'};
    } else if (std::string_view("+-*/^&=<>%,) \n").find(c) != std::string_view::npos) {
      break;
    }
  }
  return std::min(at, text.size());
}

class Respeller {
 public:
  Respeller(std::string_view text, std::span<const Token> tokens, const ParseOptions& options)
      : text_(text),
        tokens_(tokens),
        options_(options),
        is_variable_(tokens.size()),
        is_function_(tokens.size()) {}

  std::string respell() && {
    // The first token of each operand that waits for its operator.
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const std::size_t first_operand = starts.size() - workbook::operand_count(tokens_[i]);
      starts.push_back(i);
      find_variables(i, std::span(starts).subspan(first_operand));
      find_functions(i, std::span(starts).subspan(first_operand));
      starts.resize(first_operand + 1);
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) respell_token(i);

    std::ranges::stable_sort(edits_, {}, &Edit::at);
    std::string saved;
    std::size_t done = 0;
    for (const Edit& edit : edits_) {
      if (edit.at > done) saved += text_.substr(done, edit.at - done);
      saved += edit.inserted;
      done = std::max(done, edit.at + edit.removed);
    }
    return saved.append(text_.substr(done));
  }

 private:
  struct Edit {
    std::size_t at = 0;
    std::size_t removed = 0;
    std::string inserted;
  };

  std::size_t position(std::size_t token) const { return tokens_[token].position.value(); }

  /// `bounds` has the first token of each argument, and then the call's own.
  void find_variables(std::size_t call, std::span<const std::size_t> bounds) {
    const std::string name = variable_in(tokens_[call]);
    if (name != "LET" && name != "LAMBDA") return;
    const std::size_t step = name == "LET" ? 2 : 1;
    for (std::size_t i = 0; i + step + 1 < bounds.size(); i += step) {
      const std::size_t declaration = bounds[i];
      std::string variable = variable_in(tokens_[declaration]);
      // An optional parameter, `[x]`, parses as a column of a table.
      if (const auto* optional = std::get_if<TableReference>(&tokens_[declaration].item)) {
        variable = upper_case(optional->first_column);
        const std::size_t at = position(declaration);
        edits_.push_back({at, end_of_operand(text_, at) - at, "_xlop." + optional->first_column});
      }
      if (variable.empty()) continue;
      is_variable_[declaration] = true;
      for (std::size_t use = bounds[i + step]; use < call; ++use) {
        if (variable_in(tokens_[use]) == variable) is_variable_[use] = true;
      }
    }
  }

  /// Those given by their bare names, as SUM is in `BYROW(A1:B9,SUM)`. `bounds` is as above.
  void find_functions(std::size_t call, std::span<const std::size_t> bounds) {
    if (!std::holds_alternative<Call>(tokens_[call].item)) return;
    for (const std::size_t end : bounds.subspan(1)) {
      const auto* name = std::get_if<Name>(&tokens_[end - 1].item);
      if (name && !is_defined(name->name))
        is_function_[end - 1] = is_function(variable_in(tokens_[end - 1]));
    }
  }

  bool is_defined(const std::string& name) const {
    const Resolver* book = options_.resolver;
    return book &&
           (book->find_name(name, options_.cell.sheet) || book->find_table(name, options_.cell));
  }

  void respell_token(std::size_t i) {
    const Token& token = tokens_[i];
    const std::size_t at = position(i);
    if (upper_case(text_.substr(at, 3)) == "_XL") return;
    if (std::holds_alternative<TableReference>(token.item)) {
      spell_out_this_row(at);
    } else if (is_variable_[i]) {
      edits_.push_back({at, 0, "_xlpm."});
    } else if (const auto* call = std::get_if<Call>(&token.item); call && !call->name.empty()) {
      edits_.push_back({at, 0, std::string(function_prefix(upper_case(call->name)))});
      const std::size_t end = text_.find_first_of(" \t\r\n(", at);
      edits_.push_back({end, text_.find('(', at) - end, ""});
    } else if (is_function_[i]) {
      edits_.push_back({at, 0, "_xleta."});
    } else if (token == Token{Operator::implicit_intersection}) {
      edits_.push_back({at, 1, "_xlfn.SINGLE("});
      edits_.push_back({end_of_operand(text_, at + 1), 0, ")"});
    } else if (token == Token{Operator::spill}) {
      edits_.insert(edits_.begin(), {position(i - 1), 0, "_xlfn.ANCHORARRAY("});
      edits_.push_back({at, 1, ")"});
    }
  }

  /// `[@]`, `[@Price]` or `[@[Unit price]]`, after any name of a table.
  void spell_out_this_row(std::size_t start) {
    const std::size_t at = text_.find('[', start);
    const std::string_view rest = text_.substr(at);
    if (rest.starts_with("[@]")) {
      edits_.push_back({at, 2, "[#This Row"});
    } else if (rest.starts_with("[@[")) {
      edits_.push_back({at, 2, "[[#This Row],"});
    } else if (rest.starts_with("[@")) {
      edits_.push_back({at, 2, "[[#This Row],["});
      std::size_t end = at;
      while (end < text_.size() && text_[end] != ']') end += text_[end] == '\'' ? 2 : 1;
      edits_.push_back({end, 0, "]"});
    }
  }

  std::string_view text_;
  std::span<const Token> tokens_;
  const ParseOptions& options_;
  std::vector<bool> is_variable_;
  std::vector<bool> is_function_;
  std::vector<Edit> edits_;
};

}  // namespace

std::string saved_formula(std::string_view typed, const ParseOptions& options) {
  const Expected<Tokens> tokens = parse(typed, options);
  return tokens ? Respeller(typed, *tokens, options).respell() : std::string(typed);
}

}  // namespace filldown::formats
