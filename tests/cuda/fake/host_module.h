#pragma once

#include <span>
#include <string>

namespace fake {

/// An image from the NVRTC of this library, with its source compiled by the host's compiler.
class HostModule {
public:
    explicit HostModule(const char* image);
    HostModule(const HostModule&) = delete;
    HostModule& operator=(const HostModule&) = delete;
    ~HostModule();

    bool isLoaded() const { return library_ != nullptr || !hasSource_; }
    /// PTX, or a cubin for exactly this architecture.
    bool runsOn(const std::string& architecture) const;
    /// These find only what the real image has under that name too.
    void* binder(const std::string& name) const;
    std::span<char> global(const std::string& name) const;

private:
    bool isCubin() const { return realImage_.starts_with("\177ELF"); }
    bool hasSymbol(const std::string& name) const;

    std::string realImage_;
    void* library_ = nullptr;
    bool hasSource_;
};

} // namespace fake
