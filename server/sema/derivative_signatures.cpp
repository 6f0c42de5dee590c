// What a function, or a derivative of it, takes and gives.

#include "sema/types.h"

namespace slanglens::sema {
namespace {

Signature differentiate(Program& program, const Signature& primal, Derivative derivative) {
    Signature result{.hasThis = primal.hasThis, .result = program.voidType};
    for (SignatureParameter parameter : primal.parameters) {
        const Type* pair = parameter.isNoDiff ? nullptr : pairOf(program, parameter.type);
        const bool isPointerLike = pair && isLibraryType(pair, NAME("DifferentialPtrPair"));
        if (derivative == Derivative::Forward || isPointerLike) {
            parameter.type = pair ? pair : parameter.type;
        } else if (parameter.direction == Direction::Out) {
            if (!pair)
                continue;
            parameter.type = differentialOf(program, parameter.type);
            parameter.direction = Direction::In;
        } else if (pair) {
            parameter.type = pair;
            parameter.direction = Direction::InOut;
        } else if (parameter.direction == Direction::InOut) {
            parameter.direction = Direction::In;
        }
        result.parameters.push_back(parameter);
    }
    const Type* pair = primal.isResultNoDiff ? nullptr : pairOf(program, primal.result);
    if (derivative == Derivative::Forward) {
        result.result = pair ? pair : primal.result;
        result.isResultNoDiff = primal.isResultNoDiff;
    } else if (pair && !isLibraryType(pair, NAME("DifferentialPtrPair"))) {
        result.parameters.push_back({NAME("resultGradient"), differentialOf(program, primal.result)});
    }
    return result;
}

/// Whether a value of a declared type has no derivative in any specialization.
bool isInert(Program& program, const Decl* decl, const Type* type) {
    return decl->has(Modifier::NoDiff) || (type->isGeneric && !differentialOf(program, type));
}

} // namespace

Signature signatureOf(Program& program, DeclRef function, std::span<const Derivative> derivatives) {
    const Decl* decl = resolve(program, function.decl);
    // A witness keeps its requirement's view of what is differentiable.
    const Decl* model = decl->state->requirement ? decl->state->requirement.decl : decl;
    Signature signature{.hasThis = decl->thisType && decl->kind != DeclKind::Constructor,
                        .result = substitute(program, decl->type, function)};
    signature.parameters.reserve(decl->parameters.size() + 1);
    signature.isResultNoDiff = isInert(program, model, model->type);
    if (signature.hasThis) {

        signature.parameters.push_back({NAME("this"), substitute(program, decl->thisType, function), decl->direction,
                                        model->isMarked(NAME("NoDiffThis")) ||
                                            (model->thisType->isGeneric && !differentialOf(program, model->thisType))});
    }
    for (const Decl* parameter : decl->parameters) {
        const Decl* declared = model->parameters[parameter->index];
        signature.parameters.push_back({parameter->name, substitute(program, parameter->type, function),
                                        parameter->direction, isInert(program, declared, declared->type)});
    }
    for (const Derivative derivative : derivatives)
        signature = differentiate(program, signature, derivative);
    return signature;
}

} // namespace slanglens::sema
